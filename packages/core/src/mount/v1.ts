import type { V1 } from "../host/v1/native.ts"
import { isRecord } from "../records.ts"
import { type Callback, guarded, isCallback, type Mounting } from "./mounting.ts"

/** Here a plugin throws on purpose, to refuse. */
const GATES = new Set(["tool.execute.before", "command.execute.before"])

export async function mountV1(module: Record<string, unknown>, native: V1, mounting: Mounting): Promise<void> {
  const results: unknown[] = []
  for (const server of serversOf(module)) results.push(await server(native.input, {}))
  mounting.abandoned.throwIfAborted()

  const hooks = native.hooks as Record<string, unknown>
  const addHook = native.hook as (name: string, callback: Callback) => void
  for (const result of results.filter(isRecord)) {
    for (const [name, value] of Object.entries(result)) {
      if (name === "tool" && isRecord(value)) hooks.tool = { ...value, ...native.hooks.tool }
      else if (isCallback(value)) {
        const bound = value.bind(result)
        const callback = GATES.has(name) ? bound : guarded(name, bound, mounting)
        // The host does not wait for one plugin's event handler before it calls the next.
        addHook(name, name === "event" ? (event) => void callback(event) : callback)
      } else if ((name === "auth" || name === "provider") && value) {
        if (hooks[name]) mounting.report(`has no "${name}" hook: only one remote plugin can have one`)
        hooks[name] ??= value
      }
    }
  }
}

/** A default export with `server`, or else every exported function. */
function serversOf(module: Record<string, unknown>): Callback[] {
  const definition = isRecord(module.default) ? module.default : {}
  if (isCallback(definition.server)) return [definition.server.bind(definition)]
  if (definition.setup || definition.effect) throw new Error("It is written for OpenCode 2.x, and this is 1.x")
  const servers = [...new Set(Object.values(module))].filter(isCallback)
  if (servers.length === 0) throw new Error("It exports no plugin")
  return servers
}
