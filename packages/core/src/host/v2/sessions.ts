import type { Context } from "@opencode/plugin/promise/plugin"
import { RecentMap } from "../../recent-map.ts"
import type { Contained } from "../connection.ts"
import type { Handlers, Session, SessionEvent } from "../host.ts"
import { contentText } from "../tool-content.ts"
import type { V2, V2Event } from "./native.ts"

const EVENT_TYPES = new Map<string, SessionEvent["type"]>([
  ["session.created", "created"],
  ["session.execution.succeeded", "idle"],
  ["session.execution.failed", "failed"],
  ["session.execution.interrupted", "interrupted"],
  ["session.compaction.ended", "compacted"],
  ["session.deleted", "deleted"],
])

export function bindSessionEvents({ context, register, onEvent }: V2, handler: Contained<Handlers["session"]>): void {
  register(
    context.session.hook("compaction", async ({ sessionID }) => {
      await handler({ type: "compacting", sessionId: sessionID })
    }),
  )
  // The host waits for this hook, so that even `opencode run` can be kept going. Older releases lack it.
  const toldOfIdle = new RecentMap<string, true>()
  const idle = context.session.hook("experimental.idle" as "prompt", async ({ sessionID }) => {
    toldOfIdle.set(sessionID, true)
    await handler({ type: "idle", sessionId: sessionID })
  })
  register(idle)
  onEvent(async (event) => {
    const type = EVENT_TYPES.get(event.type)
    const sessionId = event.data?.sessionID
    if (!type || !sessionId || (type === "idle" && toldOfIdle.has(sessionId))) return
    if (!(await isOfThisProject(context, event, sessionId))) return
    await handler({ type, sessionId, error: event.data?.error?.message })
  })
}

/** An event with no location goes to the plugins of every project. */
async function isOfThisProject(context: Context, event: V2Event, sessionID: string): Promise<boolean> {
  // A deleted session cannot be looked up. Handlers only forget what they knew of it.
  if (event.location || event.type === "session.deleted") return true
  const session = await context.session.get({ sessionID }).catch(() => undefined)
  return session?.location.directory === context.location.directory
}

export async function describeSession(context: Context, sessionID: string): Promise<Session> {
  const { agent, parentID } = await context.session.get({ sessionID })
  return { agent, parentId: parentID }
}

export async function continueSession(context: Context, sessionID: string, text: string): Promise<string> {
  await context.session.synthetic({ sessionID, text, description: text, resume: true })
  // A top-level session is itself waiting for the handler that calls this.
  return (await describeSession(context, sessionID)).parentId ? answerOf(context, sessionID) : ""
}

/** Waits for a session to come to rest, and gives its last words. */
export async function answerOf(context: Context, sessionID: string): Promise<string> {
  await context.session.wait({ sessionID })
  const last = (await context.session.context({ sessionID })).findLast((message) => message.type === "assistant")
  return contentText(last?.content ?? [])
}
