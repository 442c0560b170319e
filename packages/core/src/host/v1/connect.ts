import type { PluginInput } from "@opencode-ai/plugin"
import type { Connection } from "../connection.ts"
import { pathsOfFileUrls } from "../tool-paths.ts"
import { nameFromV1 } from "./names.ts"
import { nativeV1, type V1 } from "./native.ts"
import { createNotifier } from "./notify.ts"
import { trackSessions } from "./sessions.ts"
import { bindTools } from "./tools.ts"

export function connectV1(input: PluginInput, options: Record<string, unknown>): Connection & { native: V1 } {
  const native = nativeV1(input)
  const sessions = trackSessions(native)
  const cleanups: (() => unknown)[] = []
  native.hook("dispose", async () => {
    for (const cleanup of cleanups.splice(0)) await cleanup()
  })
  const bind: Connection["bind"] = {
    ...bindTools(native, sessions.agentOf),
    session: sessions.bind,
    dispose: (handler) => void cleanups.unshift(handler),
    system: (handler) =>
      native.hook("experimental.chat.system.transform", async ({ sessionID }, { system }) => {
        if (!sessionID || system[0]?.startsWith("You are a title generator")) return
        const text = await handler(sessionID, () => system[0] ?? "")
        // A second entry would become a second system message, which some models refuse.
        if (text) system[0] = system[0] ? `${system[0]}\n\n${text}` : text
      }),
    prompt: (handler) =>
      native.hook("chat.message", async ({ sessionID }, { message, parts }) => {
        if (parts.every((part) => part.type === "text" && part.synthetic)) return
        const typed = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part] : []))
        const added = await handler({
          sessionId: sessionID,
          text: typed.map((part) => part.text).join("\n"),
          files: pathsOfFileUrls(parts.flatMap((part) => (part.type === "file" ? [part.url] : []))),
          replaceText(text) {
            for (const [index, part] of typed.entries()) part.text = index === 0 ? text : ""
          },
        })
        // Parts are stored in the order of their ids.
        const id = `${parts
          .map((part) => part.id)
          .sort()
          .at(-1)}0`
        if (added) parts.push({ id, sessionID, messageID: message.id, type: "text", text: added, synthetic: true })
      }),
    permission: (handler) =>
      // The `permission.ask` hook is never called, but a question can be answered before the user does.
      native.onEvent(async ({ type, properties: { id, sessionID, permission, patterns = [], tool } }) => {
        if (type !== "permission.asked" || !id || !sessionID || !permission) return
        const call = { sessionId: sessionID, callId: tool?.callID, agent: sessions.agentOf(sessionID) }
        const answer = await handler({ ...call, action: nameFromV1(permission), resources: patterns, effect: "ask" })
        if (!answer || answer.effect === "ask") return
        await input.client.postSessionIdPermissionsPermissionId({
          path: { id: sessionID, permissionID: id },
          body: { response: answer.effect === "allow" ? "once" : "reject" },
        })
      }),
    shellEnv: (handler) =>
      native.hook("shell.env", async (_, { env }) => Object.assign(env, await handler({ ...process.env, ...env }))),
    prose: (handler) =>
      native.hook("experimental.text.complete", async (_, output) => {
        output.text = (await handler(output.text)) ?? output.text
      }),
  }
  const { session, hasHistory, continueSession } = sessions
  const notify = createNotifier(native)
  return { native, directory: input.directory, options, bind, session, hasHistory, continueSession, notify }
}
