import type { Context } from "@opencode/plugin/promise/plugin"
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { messageOf } from "../errors.ts"
import { appendLog } from "../log.ts"
import type { Connection } from "./connection.ts"
import { type Awaitable, type Handlers, type Host, Refusal } from "./host.ts"
import { claim } from "./registry.ts"
import { connectV1 } from "./v1/connect.ts"
import { connectV2 } from "./v2/connect.ts"

export interface PluginDefinition {
  /** Also names the log and the off switch: `my-plugin` is turned off by `MY_PLUGIN_OFF=1`. */
  name: string
  /** Runs once for each project that OpenCode opens. */
  setup(host: Host): Awaitable<void>
}

/** The default export that both generations load. */
export interface PluginModule {
  id: string
  server(input: PluginInput, options?: Record<string, unknown>): Promise<Hooks>
  setup(context: Context): Promise<(() => Promise<void>) | undefined>
}

export function definePlugin(plugin: PluginDefinition): PluginModule {
  return {
    id: `opencode-kit.${plugin.name}`,
    async server(input, options = {}) {
      if (isTurnedOff(plugin.name)) return {}
      const connection = connectV1(input, options)
      return (await start(plugin, connection)) ? connection.native.hooks : {}
    },
    async setup(context) {
      // 1.x calls this as well as `server`, with a partial context.
      if (!context.location || !context.session || isTurnedOff(plugin.name)) return undefined
      const connection = connectV2(context)
      await start(plugin, connection)
      await connection.native.settled()
      return connection.native.dispose
    },
  }
}

export function offSwitch(name: string): string {
  return `${name.toUpperCase().replaceAll("-", "_")}_OFF`
}

export function isTurnedOff(name: string): boolean {
  return /^(1|true)$/i.test(process.env[offSwitch(name)] ?? "")
}

async function start(plugin: PluginDefinition, connection: Connection): Promise<boolean> {
  const host = createHost(plugin.name, connection)
  if (!claim(host, plugin.name)) return false
  await contain(host, "set-up", plugin.setup)(host)
  return true
}

function createHost(name: string, { bind, notify, ...connection }: Connection): Host {
  const notified = new Set<string>()
  const host: Host = {
    ...connection,
    generation: connection.native.generation,
    log: (message) => appendLog(name, `${connection.directory}: ${message}`),
    notify(message) {
      if (notified.has(message)) return
      notified.add(message)
      host.log(message)
      notify(`${name}: ${message}`)
    },
    on<Name extends keyof Handlers>(event: Name, handler: Handlers[Name]): void {
      bind[event](contain(host, event, handler as (...args: unknown[]) => unknown) as never)
    },
  }
  return host
}

/** A hook that throws kills the run on both hosts, so nothing but a Refusal may leave one. */
export function contain<Args extends unknown[], Result>(
  host: Pick<Host, "log">,
  step: string,
  work: (...args: Args) => Awaitable<Result>,
): (...args: Args) => Promise<Result | undefined> {
  return async (...args) => {
    try {
      return await work(...args)
    } catch (error) {
      if (error instanceof Refusal && (step === "beforeTool" || step === "prompt")) throw error
      host.log(`${step} failed: ${messageOf(error)}`)
      return undefined
    }
  }
}
