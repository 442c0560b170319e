import type { Context } from "@opencode/plugin/promise/plugin"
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
  onEvent(async (event) => {
    const type = EVENT_TYPES.get(event.type)
    const sessionId = event.data?.sessionID
    if (!type || !sessionId || !(await isOfThisProject(context, event, sessionId))) return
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
  return answerOf(context, sessionID)
}

/** Waits for a session to come to rest, and gives its last words. */
export async function answerOf(context: Context, sessionID: string): Promise<string> {
  await context.session.wait({ sessionID })
  const last = (await context.session.context({ sessionID })).findLast((message) => message.type === "assistant")
  return contentText(last?.content ?? [])
}
