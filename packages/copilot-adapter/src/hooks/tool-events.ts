import { contain, type Host, RecentMap, Refusal, type ToolCall } from "@opencode-kit/core"
import type { Approvals } from "../approvals.ts"
import type { Occasion } from "./payload.ts"
import { contextOf, type Runner } from "./runner.ts"
import { afterSubagent } from "./stop.ts"
import type { Verdict } from "./verdict.ts"

// Copilot asks no permission for these, so `permissionRequest` never hears of them.
const UNGUARDED_TOOLS = new Set(["read", "glob", "grep", "todowrite", "question", "skill", "subagent", "execute"])

export function runToolHooks(host: Host, runner: Runner, approvals: Approvals): void {
  const contexts = new RecentMap<string, string>()
  const keyOf = ({ sessionId, id, tool }: ToolCall): string => `${sessionId} ${id} ${tool}`
  const occasionOf = (call: ToolCall, fields?: Occasion["fields"]): Occasion => {
    return { sessionId: call.sessionId, agent: call.agent, call, fields }
  }

  host.on("beforeTool", async (call) => {
    const verdicts = await runner.run("preToolUse", occasionOf(call))
    refuseIfDenied(verdicts)
    if (!UNGUARDED_TOOLS.has(call.tool)) verdicts.push(...(await runner.run("permissionRequest", occasionOf(call))))
    refuseIfDenied(verdicts)
    const context = contextOf(verdicts)
    if (context) contexts.set(keyOf(call), context)
    const question = verdicts.find(({ permission }) => permission === "ask")
    const isAllowed = verdicts.some(({ permission }) => permission === "allow")
    approvals.record(call, question ? "ask" : isAllowed ? "allow" : undefined)
    if (question) await call.askUser(question.reason ?? "A hook wants this call approved.")
  })

  host.on("afterTool", async (call, result) => {
    const early = contexts.get(keyOf(call))
    contexts.delete(keyOf(call))
    if (result.childSessionId && !result.isError) await afterSubagent(host, runner, call, result)
    const event = result.isError ? "postToolUseFailure" : "postToolUse"
    const outcome = (): Occasion["fields"] =>
      result.isError ? { error: result.text } : { toolResult: { resultType: "success", textResultForLlm: result.text } }
    const verdicts = runner.listens(event) ? await runner.run(event, occasionOf(call, outcome())) : []
    const replacement = verdicts.findLast((verdict) => verdict.replacement !== undefined)?.replacement
    if (replacement !== undefined) result.replace(replacement)
    const objections = verdicts
      .filter(({ blocks, halts }) => blocks || halts)
      .map(({ reason }) => `A hook objects: ${reason ?? "stop here."}`)
    for (const text of [early, contextOf(verdicts), ...objections]) if (text) result.append(text)
  })

  host.on("permission", ({ sessionId, agent, action, effect }) => {
    const fields = {
      notification_type: "permission_prompt",
      title: "Permission needed",
      message: `OpenCode asks about ${action}`,
    }
    if (effect === "ask")
      void contain(
        host,
        "notification",
        runner.run,
      )("notification", { sessionId, agent, subject: "permission_prompt", fields })
    return undefined
  })
}

function refuseIfDenied(verdicts: Verdict[]): void {
  const denial = verdicts.find(({ permission, blocks, halts }) => permission === "deny" || blocks || halts)
  if (denial) throw new Refusal(`Denied by a hook: ${denial.reason ?? "it gave no reason."}`)
}
