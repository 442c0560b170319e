import { type Effect, isRecord, parseRecord } from "@opencode-kit/core"
import type { Execution } from "./execute.ts"
import type { Hook } from "./hook.ts"

/** What a hook wants, whichever form it answered in. */
export interface Verdict {
  permission?: Effect
  /** Set to refuse a prompt or a result, or to keep an agent going. */
  blocks?: boolean
  /** Set by `continue: false`. */
  halts?: boolean
  reason?: string
  context?: string
  arguments?: Record<string, unknown>
  /** In place of a tool's result, a subagent's answer or a prompt. */
  replacement?: string
  /** For the user. */
  warning?: string
}

const MAX_MESSAGE_LENGTH = 10 * 1024

export function readVerdict(hook: Hook, { status, stdout, stderr }: Execution): Verdict {
  const verdict = fromOutput(parseOutput(stdout))
  if (status === 0) return verdict
  const detail = text(stderr)
  const warning = `The ${hook.written} hook in ${hook.file} failed: ${typeof status === "number" ? `exit code ${status}` : (detail ?? "it was killed")}`
  if (status === "skipped") return { warning }
  const reason = verdict.reason ?? detail ?? text(stdout)
  if (hook.event === "preToolUse" || (hook.event === "permissionRequest" && status === 2)) {
    return {
      permission: "deny",
      reason: status === 2 && reason ? reason : [warning, reason].filter(Boolean).join("\n"),
    }
  }
  if (status !== 2) return { warning }
  if (hook.event === "postToolUseFailure") return { context: verdict.context ?? reason }
  // In the CLI's form, only a stop can be blocked so; elsewhere it is a warning.
  const canBlock = hook.form !== "cli" || hook.event === "agentStop" || hook.event === "subagentStop"
  return canBlock ? { blocks: true, reason } : { warning }
}

function parseOutput(stdout: string): Record<string, unknown> {
  const lines = stdout
    .split("\n")
    .filter((line) => !line.includes('"progress"') || parseObject(line)?.type !== "progress")
  // A decision after some chatter is still a decision.
  return parseObject(lines.join("\n")) ?? parseObject(lines.findLast((line) => line.trim()) ?? "") ?? {}
}

function parseObject(json: string): Record<string, unknown> | undefined {
  return parseRecord(json.trim())
}

function fromOutput(output: Record<string, unknown>): Verdict {
  const specific = isRecord(output.hookSpecificOutput) ? output.hookSpecificOutput : {}
  const all: Record<string, unknown> = {
    ...output,
    ...specific,
    ...(isRecord(specific.decision) ? specific.decision : {}),
  }
  const permission = String(all.permissionDecision ?? all.behavior).toLowerCase()
  const changed = all.modifiedArgs ?? all.updatedInput
  const result = isRecord(all.modifiedResult) ? all.modifiedResult.textResultForLlm : undefined
  const replacement = result ?? all.modifiedResponse ?? (all.modifiedTransformedPrompt || undefined)
  return {
    permission: (["allow", "ask", "deny"] as const).find((effect) => effect === permission),
    blocks: all.decision === "block",
    halts: all.continue === false,
    reason: text(all.permissionDecisionReason ?? all.reason ?? all.message ?? all.stopReason),
    context: text(all.additionalContext),
    arguments: typeof changed === "string" ? parseObject(changed) : isRecord(changed) ? changed : undefined,
    replacement: typeof replacement === "string" ? replacement : undefined,
    warning: text(all.systemMessage),
  }
}

function text(value: unknown): string | undefined {
  return typeof value === "string" ? value.trim().slice(0, MAX_MESSAGE_LENGTH) || undefined : undefined
}
