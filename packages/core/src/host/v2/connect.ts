import type { Context } from "@opencode/plugin/promise/plugin"
import type { Connection } from "../connection.ts"
import { pathsOfFileUrls } from "../tool-paths.ts"
import { nativeV2, type V2 } from "./native.ts"
import { createNotifier } from "./notify.ts"
import { bindSessionEvents, continueSession, describeSession } from "./sessions.ts"
import { bindTools } from "./tools.ts"

export function connectV2(context: Context): Connection & { native: V2 } {
  const native = nativeV2(context)
  const { register } = native
  const bind: Connection["bind"] = {
    ...bindTools(native),
    session: (handler) => bindSessionEvents(native, handler),
    dispose: native.onDispose,
    system(handler) {
      for (const name of ["context", "compaction"] as const) {
        const registration = context.session.hook(name, async ({ sessionID, system }) => {
          const text = await handler(sessionID, () => system.map((part) => part.text).join("\n"))
          if (text) system.push({ type: "text", text })
        })
        register(registration)
      }
    },
    prompt: (handler) =>
      register(
        context.session.hook("prompt", async ({ sessionID, prompt, delivery }) => {
          const files = pathsOfFileUrls(prompt.files?.map((file) => file.uri) ?? [])
          const replaceText = (text: string): void => void Object.assign(prompt, { text })
          const text = await handler({ sessionId: sessionID, text: prompt.text, files, replaceText })
          // A message of its own reaches the model without showing in the user's.
          if (text) await context.session.synthetic({ sessionID, text, delivery, resume: false })
        }),
      ),
    permission: (handler) =>
      register(
        context.permission.hook("evaluate", async (event) => {
          const { sessionID, agent, action, resources, effect } = event
          if (effect === "deny") return
          const answer = await handler({
            sessionId: sessionID,
            callId: event.source?.id,
            agent,
            action,
            resources,
            effect,
          })
          if (answer) Object.assign(event, answer)
        }),
      ),
    shellEnv: (handler) =>
      register(context.shell.hook("create.before", async ({ env }) => void Object.assign(env, await handler(env)))),
    prose: () => undefined,
  }
  return {
    native,
    // One background service runs every project, so the process's own folder means nothing.
    directory: context.location.directory,
    options: context.options ?? {},
    bind,
    session: (id) => describeSession(context, id),
    hasHistory: async (sessionID) => (await context.session.context({ sessionID })).some(({ type }) => type === "user"),
    continueSession: (id, text) => continueSession(context, id, text),
    notify: createNotifier(native),
  }
}
