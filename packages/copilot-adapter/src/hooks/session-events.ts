import { type Host, type Prompt, RecentMap, Refusal } from "@opencode-kit/core"
import type { HookEvent } from "./hook.ts"
import type { Occasion } from "./payload.ts"
import { contextOf, type Runner } from "./runner.ts"
import { MAX_FORCED_TURNS, reasonToGoOn } from "./stop.ts"
import type { Verdict } from "./verdict.ts"

interface Conversation {
  agent: string | undefined
  forcedTurns: number
  /** What `sessionEnd` reports. */
  outcome: "complete" | "error" | "abort"
}

export function runSessionHooks(host: Host, runner: Runner): void {
  // Top-level sessions that have had a prompt since OpenCode started.
  const conversations = new RecentMap<string, Conversation>()
  const pending = new Set<Promise<unknown>>()

  function run(event: HookEvent, sessionId: string, fields: Occasion["fields"], subject?: string): Promise<Verdict[]> {
    return runner.run(event, { sessionId, agent: conversations.get(sessionId)?.agent, fields, subject })
  }

  async function onUserPrompt({ sessionId, text, replaceText }: Prompt, agent: string | undefined): Promise<Verdict[]> {
    const isStart = !conversations.has(sessionId) && runner.listens("sessionStart")
    conversations.set(sessionId, { agent, forcedTurns: 0, outcome: "complete" })
    const source = isStart && (await host.hasHistory(sessionId)) ? "resume" : "new"
    const started = isStart
      ? await run("sessionStart", sessionId, { source, initialPrompt: text }, source === "new" ? "startup" : source)
      : []
    const submitted = await run("userPromptSubmitted", sessionId, { prompt: text })
    const objection = submitted.find(({ blocks, halts }) => blocks || halts)
    if (objection) {
      const message = `A hook refused the prompt: ${objection.reason ?? "it gave no reason."}`
      host.notify(message)
      throw new Refusal(message)
    }
    const transformed = await run("userPromptTransformed", sessionId, { prompt: text, transformedPrompt: text })
    const replacement = transformed.findLast((verdict) => verdict.replacement)?.replacement
    if (replacement) replaceText(replacement)
    return [...started, ...submitted]
  }

  async function onIdle(sessionId: string, conversation: Conversation): Promise<void> {
    const verdicts = await run("agentStop", sessionId, {
      stopReason: "end_turn",
      stop_hook_active: conversation.forcedTurns > 0,
    })
    const reason = reasonToGoOn(verdicts)
    // The user may have spoken while the hook ran.
    if (conversations.get(sessionId) !== conversation) return
    if (reason && conversation.forcedTurns++ < MAX_FORCED_TURNS) await host.continueSession(sessionId, reason)
    else
      await run(
        "notification",
        sessionId,
        { notification_type: "agent_idle", message: "The agent has finished" },
        "agent_idle",
      )
  }

  async function end(sessionId: string, reason: string): Promise<void> {
    const ending = run("sessionEnd", sessionId, { reason })
    conversations.delete(sessionId)
    await ending
  }

  host.on("prompt", async (prompt) => {
    const { agent, parentId } = await host.session(prompt.sessionId)
    if (!parentId) return contextOf(await onUserPrompt(prompt, agent))
    const fields = { agentId: prompt.sessionId, agentType: agent, agentName: agent }
    return contextOf(await run("subagentStart", parentId, fields, agent))
  })

  host.on("session", async ({ type, sessionId, error }) => {
    const conversation = conversations.get(sessionId)
    if (!conversation) return
    if (type === "failed" || type === "interrupted") conversation.outcome = type === "failed" ? "error" : "abort"
    const work =
      (type === "idle" && onIdle(sessionId, conversation)) ||
      (type === "deleted" && end(sessionId, "user_exit")) ||
      // Neither host says who started a compaction.
      (type === "compacting" && run("preCompact", sessionId, { trigger: "auto", customInstructions: "" })) ||
      (type === "failed" &&
        run("errorOccurred", sessionId, {
          error: { name: "Error", message: error },
          errorContext: "model_call",
          recoverable: false,
        }))
    if (!work) return
    pending.add(work)
    await work.finally(() => pending.delete(work))
  })

  host.on("dispose", async () => {
    while (pending.size > 0) await Promise.allSettled(pending)
    await Promise.all(Array.from(conversations, ([sessionId, { outcome }]) => end(sessionId, outcome)))
  })
}
