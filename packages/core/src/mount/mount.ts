import { messageOf } from "../errors.ts"
import type { Host } from "../host/host.ts"
import { importPlugin, type PluginFile } from "./import-plugin.ts"
import type { Mounting } from "./mounting.ts"
import { mountV1 } from "./v1.ts"
import { mountV2 } from "./v2.ts"

const MAX_START_MS = 10_000

/**
 * Runs another plugin's file inside this one, for this project alone. Call it in set-up. It never throws: `report`
 * gets each failure, then or later, as the rest of a sentence about the plugin.
 */
export async function mountPlugin(host: Host, plugin: PluginFile, report: (cause: string) => void): Promise<void> {
  const stop = new AbortController()
  const mounting: Mounting = { report, abandoned: stop.signal }
  const mount = async (): Promise<void> => {
    const module = await importPlugin(plugin, host)
    stop.signal.throwIfAborted()
    await (host.native.generation === 1
      ? mountV1(module, host.native, mounting)
      : mountV2(module, host.native, mounting))
  }
  let timer: NodeJS.Timeout | undefined
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`It took over ${MAX_START_MS / 1000} s to start`)), MAX_START_MS)
  })
  try {
    await Promise.race([mount(), late])
  } catch (error) {
    stop.abort()
    report(`is not loaded: ${messageOf(error)}`)
  } finally {
    clearTimeout(timer)
  }
}
