import type { Host, ToolCall, ToolResult } from "@opencode-kit/core"
import type { Runner } from "./runner.ts"
import type { Verdict } from "./verdict.ts"

/** As in Copilot: the most turns in a row that stop hooks may force. */
export const MAX_FORCED_TURNS = 8

/** What to tell an agent that may not stop yet. */
export function reasonToGoOn(verdicts: Verdict[]): string | undefined {
  const blocking = verdicts.some(({ halts }) => halts) ? [] : verdicts.filter(({ blocks }) => blocks)
  return blocking.map(({ reason }) => reason ?? "A hook says that the work is not finished.").join("\n\n") || undefined
}

/** Runs before the parent sees a subagent's answer. The subagent's own stop hooks count as `subagentStop`. */
export async function afterSubagent(host: Host, runner: Runner, call: ToolCall, result: ToolResult): Promise<void> {
  const { childSessionId: child } = result
  if (!child || !runner.listens("subagentStop", "agentStop")) return
  const name = String(call.input.agent)
  for (let forced = 0; ; forced++) {
    const fields = {
      agentId: child,
      agentType: name,
      agentName: name,
      response: result.text,
      stopReason: "end_turn",
      stop_hook_active: forced > 0,
    }
    const verdicts = [
      ...(await runner.run("subagentStop", { sessionId: call.sessionId, agent: call.agent, subject: name, fields })),
      ...(await runner.run("agentStop", { sessionId: child, agent: name, fields }, (hook) => hook.agent !== undefined)),
    ]
    const reason = forced < MAX_FORCED_TURNS ? reasonToGoOn(verdicts) : undefined
    const replacement = reason
      ? await host.continueSession(child, reason)
      : verdicts.findLast((verdict) => verdict.replacement)?.replacement
    if (replacement !== undefined) result.replace(replacement)
    if (!reason) return
  }
}
