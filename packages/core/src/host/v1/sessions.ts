import { RecentMap } from "../../recent-map.ts"
import type { Connection } from "../connection.ts"
import type { SessionEvent } from "../host.ts"
import type { V1, V1Event } from "./native.ts"

export interface Sessions extends Pick<Connection, "session" | "hasHistory" | "continueSession"> {
  agentOf(id: string): string | undefined
  bind: Connection["bind"]["session"]
}

interface Turn {
  agent: string
  model: { providerID: string; modelID: string }
}

const EVENT_TYPES = new Map<string, SessionEvent["type"]>([
  ["session.created", "created"],
  ["session.idle", "idle"],
  ["session.error", "failed"],
  ["session.compacted", "compacted"],
  ["session.deleted", "deleted"],
])

/** 1.x does not tell a tool hook its agent, so remember the message that each session is answering. */
export function trackSessions({ input: { client }, hook, onEvent }: V1): Sessions {
  const turns = new RecentMap<string, Turn>()
  const parents = new RecentMap<string, string | undefined>()
  const remember = (id: string, { agent, model }: Turn): void => void turns.set(id, { agent, model })
  hook("chat.message", ({ sessionID }, { message }) => remember(sessionID, message))
  hook("chat.params", ({ sessionID, agent, message }) => {
    // A title is written beside the turn, perhaps after the next message has come.
    if (agent === message.agent) remember(sessionID, message)
  })

  return {
    agentOf: (id) => turns.get(id)?.agent,
    async session(id) {
      if (!parents.has(id))
        parents.set(id, (await client.session.get({ path: { id }, throwOnError: true })).data.parentID)
      return { agent: turns.get(id)?.agent, parentId: parents.get(id) }
    },
    async hasHistory(id) {
      return (await client.session.messages({ path: { id }, query: { limit: 1 }, throwOnError: true })).data.length > 0
    },
    async continueSession(id, text) {
      const body = { ...turns.get(id), parts: [{ type: "text" as const, text, synthetic: true }] }
      const { data } = await client.session.prompt({ path: { id }, body, throwOnError: true })
      return data.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
    },
    bind(handler) {
      const endedBadly = new RecentMap<string, true>()
      hook("chat.params", ({ sessionID }) => void endedBadly.delete(sessionID))
      hook("experimental.session.compacting", async ({ sessionID }) =>
        handler({ type: "compacting", sessionId: sessionID }),
      )
      onEvent(async (native) => {
        const event = sessionEvent(native)
        // 1.x reports a session as idle after a failure too.
        if (!event || (event.type === "idle" && endedBadly.has(event.sessionId))) return
        if (event.type === "failed" || event.type === "interrupted") endedBadly.set(event.sessionId, true)
        await handler(event)
      })
    },
  }
}

function sessionEvent({ type: name, properties: { sessionID, info, error } }: V1Event): SessionEvent | undefined {
  const type = EVENT_TYPES.get(name)
  const sessionId = sessionID ?? info?.id
  if (!type || !sessionId) return undefined
  if (error?.name === "MessageAbortedError") return { type: "interrupted", sessionId }
  return { type, sessionId, error: error?.data?.message ?? error?.name }
}
