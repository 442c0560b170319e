import type { Registration } from "@opencode/plugin/promise/registration"
import type { V2 } from "../host/v2/native.ts"
import { isRecord } from "../records.ts"
import { type Callback, guarded, isCallback, type Mounting } from "./mounting.ts"

/** Here a plugin throws on purpose, to refuse. */
const GATES = new Set(["tool.execute.before", "permission.evaluate", "shell.create.before"])

export async function mountV2(module: Record<string, unknown>, native: V2, mounting: Mounting): Promise<void> {
  const definition = isRecord(module.default) ? module.default : {}
  if (!isCallback(definition.setup)) throw new Error(whyNotLoadable(module, definition))
  const domains = Object.entries(native.context).map(([name, domain]) => [name, guardedDomain(name, domain, mounting)])
  const cleanup = await definition.setup({ ...Object.fromEntries(domains), options: {} })
  if (isCallback(cleanup)) native.onDispose(guarded("its clean-up", cleanup, mounting))
}

function whyNotLoadable(module: Record<string, unknown>, definition: Record<string, unknown>): string {
  if (definition.effect) return 'It has "effect" in the place of "setup", which only a local plugin may'
  const isForV1 = definition.server || Object.values(module).some(isCallback)
  return isForV1 ? "It is written for OpenCode 1.x, and this is 2.x" : "It exports no plugin"
}

/** The host would blame this plugin for the guest's errors, and drop all that it has registered. */
function guardedDomain(name: string, domain: unknown, mounting: Mounting): unknown {
  if (!isRecord(domain)) return domain
  const { hook, transform } = domain
  const revocable = (register: Callback, ...args: unknown[]): Promise<Registration> => {
    if (mounting.abandoned.aborted) return Promise.resolve({ dispose: async () => undefined })
    const registration = register.apply(domain, args) as Promise<Registration>
    const revoke = (): void => void registration.then((made) => made.dispose()).catch(() => undefined)
    mounting.abandoned.addEventListener("abort", revoke)
    return registration
  }
  const replaced: Record<string, unknown> = {}
  if (isCallback(hook)) {
    replaced.hook = (event: string, callback: Callback, ...rest: unknown[]) => {
      const step = `${name}.${event}`
      return revocable(hook, event, GATES.has(step) ? callback : guarded(step, callback, mounting), ...rest)
    }
  }
  if (isCallback(transform)) {
    replaced.transform = (callback: Callback) => revocable(transform, guarded(`${name}.transform`, callback, mounting))
  }
  return Object.keys(replaced).length > 0 ? { ...domain, ...replaced } : domain
}
