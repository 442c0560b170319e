import { messageOf } from "../errors.ts"

export interface Mounting {
  report(cause: string): void
  /** Fires when the plugin has failed to start. Nothing of it may stay in effect. */
  abandoned: AbortSignal
}

export type Callback = (...args: unknown[]) => unknown

/** Keeps a callback's errors from the host. A transform must stay synchronous, so this does not make it async. */
export function guarded(step: string, callback: Callback, { report }: Mounting): Callback {
  const fail = (error: unknown): void => report(`failed in ${step}: ${messageOf(error)}`)
  return (...args) => {
    try {
      const result = callback(...args)
      return result instanceof Promise ? result.catch(fail) : result
    } catch (error) {
      return fail(error)
    }
  }
}

export function isCallback(value: unknown): value is Callback {
  return typeof value === "function"
}
