import { isBlanket, type Judge, type Refused } from "../policy.ts"

export interface NativeTool {
  id: string
  options?: { permission?: string; codemode?: boolean }
}

export type ToolRefusal = Pick<Refused, "action" | "denial" | "cause">

/** Why a tool is of no use at all to an agent. Many tools never ask for leave: the host only leaves them off its list. */
export function toolRefusal(
  judge: Judge,
  name: string,
  tools: readonly NativeTool[],
  version: string,
): ToolRefusal | undefined {
  if (name === "execute") return codeModeRefusal(judge, tools, version)
  // A name that the host does not have may be an alias, which is judged when the real tool asks.
  const tool = tools.find(({ id }) => id === name)
  const denial = tool && judge.wholeDenial(actionOf(tool))
  return denial && { action: actionOf(tool), denial }
}

export const MOVE_TOOL = "opencode_session_move"

/** Another folder may not load the guard, and paths there are relative to it. The host knows of no inherited rules. */
export function moveRefusal(judge: Judge): ToolRefusal | undefined {
  const denial = ["shell", "edit", "read"].map(judge.inheritedDenial).find(Boolean)
  return denial && { action: MOVE_TOOL, denial, cause: "the session would leave its inherited denials behind" }
}

function codeModeRefusal(judge: Judge, tools: readonly NativeTool[], version: string): ToolRefusal | undefined {
  const action = "execute"
  const shell = hasClosedSandbox(version) ? undefined : judge.denial({ action: "shell", resource: "*" })
  if (shell) return { action, denial: shell, cause: "Code Mode may be able to start programs before OpenCode 2.1.2" }
  const denial = judge.wholeDenial(action)
  if (!denial) return undefined
  // Denying `*` must not cut the only way to the MCP tools that are allowed by name.
  const isOnlyWay = (tool: NativeTool): boolean =>
    tool.options?.codemode !== false && !judge.wholeDenial(actionOf(tool))
  return isBlanket(denial.rule.action) && tools.some(isOnlyWay) ? undefined : { action, denial }
}

function hasClosedSandbox(version: string): boolean {
  const [major = 0, minor = 0, patch = 0] = /^\d+\.\d+\.\d+/.exec(version)?.[0].split(".").map(Number) ?? []
  return (major - 2 || minor - 1 || patch - 2) >= 0
}

function actionOf({ id, options }: NativeTool): string {
  return options?.permission ?? id
}
