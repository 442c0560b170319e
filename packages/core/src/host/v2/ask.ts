import { messageOf } from "../../errors.ts"
import { RecentMap } from "../../recent-map.ts"
import { Refusal, type ToolCall } from "../host.ts"
import type { V2 } from "./native.ts"

export type Asker = (call: ToolCall, messageID: string, reason: string) => Promise<void>

// These check their permission themselves, with the diff or command that the user should see.
const SELF_CHECKING = new Set(
  "shell read edit write patch glob grep webfetch websearch skill subagent execute".split(" "),
)

/** Turns the host's next permission check of a call into a question. */
export function createAsker({ context }: V2): Asker {
  const reasons = new RecentMap<string, string>()
  let hooked: Promise<unknown> | undefined

  return async ({ sessionId, id, agent, tool }, messageID, reason) => {
    reasons.set(`${sessionId} ${id}`, reason)
    try {
      hooked ??= context.permission.hook("evaluate", (event) => {
        const key = `${event.sessionID} ${event.source?.id}`
        if (!reasons.has(key) || event.effect === "deny") return
        Object.assign(event, { effect: "ask", message: reasons.get(key) })
        if (event.action !== "external_directory") reasons.delete(key)
      })
      await hooked
      if (SELF_CHECKING.has(tool)) return
      const source = { type: "tool", messageID, id } as const
      await context.permission.assert({ sessionID: sessionId, agent, action: tool, resources: ["*"], source })
    } catch (error) {
      throw new Refusal(`${reason} (Not approved: ${messageOf(error)})`)
    }
  }
}
