import type { Context } from "@opencode/plugin/promise/plugin"

/** The fields that core reads from the host's events. */
export interface V2Event {
  type: string
  location?: { directory: string }
  data?: { sessionID?: string; error?: { message?: string } }
}

export interface V2 {
  generation: 2
  context: Context
  /** Takes a hook or transform on its way to the host, so that set-up ends only when it is in place. */
  register(registration: Promise<unknown>): void
  settled(): Promise<void>
  /** Events of this project, and those that belong to no project. The callback must contain its own errors. */
  onEvent(callback: (event: V2Event) => unknown): void
  onDispose(callback: () => unknown): void
  dispose(): Promise<void>
}

export function nativeV2(context: Context): V2 {
  const registrations: Promise<unknown>[] = []
  const listeners: ((event: V2Event) => unknown)[] = []
  const cleanups: (() => unknown)[] = []

  async function listen(): Promise<void> {
    const stop = new AbortController()
    cleanups.unshift(() => stop.abort())
    for await (const event of context.event.subscribe({ signal: stop.signal }) as AsyncIterable<V2Event>) {
      if (stop.signal.aborted) return
      if (event.location && event.location.directory !== context.location.directory) continue
      for (const listener of listeners) listener(event)
    }
  }

  return {
    generation: 2,
    context,
    register: (registration) => void registrations.push(registration.catch(() => undefined)),
    settled: async () => void (await Promise.all(registrations.splice(0))),
    onEvent(callback) {
      // The stream ends with an error when the host unloads the plugin.
      if (listeners.push(callback) === 1) listen().catch(() => undefined)
    },
    onDispose: (callback) => void cleanups.unshift(callback),
    async dispose() {
      for (const cleanup of cleanups.splice(0)) await cleanup()
    },
  }
}
