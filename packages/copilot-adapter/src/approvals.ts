import { decide, type Host, RecentMap, type Rule, type ToolCall } from "@opencode-kit/core"
import type { Active } from "./activate.ts"

export interface Approvals {
  /** Records a hook's word on a call: `allow` spares the user the question, `ask` makes sure of it. */
  record(call: ToolCall, decision: "allow" | "ask" | undefined): void
}

/** Answers the host's questions for hooks and for active skills. A denial never gets this far. */
export function createApprovals(host: Host, current: () => Active): Approvals {
  const decisions = new RecentMap<string, { tool: string; decision: "allow" | "ask" | undefined }>()
  const activeSkills = new RecentMap<string, Set<string>>()

  /** A skill is known by its text, since one of the user's own may have its name. */
  function activateFound(sessionId: string, text: string): void {
    for (const { file, body } of current().approvingSkills) {
      if (!body || !text.includes(body.slice(0, 500))) continue
      activeSkills.set(sessionId, (activeSkills.get(sessionId) ?? new Set<string>()).add(file))
    }
  }

  function allowedBySkills(sessionId: string): Rule[] {
    const files = activeSkills.get(sessionId)
    return files
      ? current().approvingSkills.flatMap((skill) => (files.has(skill.file) && skill.allowedTools) || [])
      : []
  }

  host.on("prompt", async ({ sessionId, text }) => {
    activeSkills.delete(sessionId)
    // A slash command starts with the skill's text. A subagent's task is the model's writing, not the user's.
    const isCommand = current().approvingSkills.some(({ body }) => text.startsWith(body))
    if (isCommand && !(await host.session(sessionId)).parentId) activateFound(sessionId, text)
    return undefined
  })
  host.on("afterTool", ({ sessionId, tool }, result) => {
    if (tool === "skill" && !result.isError) activateFound(sessionId, result.text)
  })
  host.on("permission", ({ sessionId, callId, action, resources, effect }) => {
    const { tool, decision } = decisions.get(`${sessionId} ${callId}`) ?? {}
    if (effect !== "ask" || decision === "ask" || action === "doom_loop") return undefined
    // The calls of one Code Mode script share an id, so a hook's word on one must not cover the next.
    const isThatCall = action === tool || (action === "edit" && /^(write|patch)$/.test(tool ?? ""))
    if (decision === "allow" && (isThatCall || action === "external_directory")) return { effect: "allow" }
    const rules = action === "external_directory" ? [] : allowedBySkills(sessionId)
    const isApproved = resources.length > 0 && resources.every((resource) => decide(rules, action, resource))
    return isApproved ? { effect: "allow" } : undefined
  })
  return { record: ({ sessionId, id, tool }, decision) => void decisions.set(`${sessionId} ${id}`, { tool, decision }) }
}
