import type { Hooks, PluginInput } from "@opencode-ai/plugin"

type HookName = {
  [Name in keyof Hooks]-?: NonNullable<Hooks[Name]> extends (...args: never[]) => unknown ? Name : never
}[keyof Hooks]

/** An event as the binary sends it. The published types describe an older set. */
export interface V1Event {
  type: string
  properties: {
    id?: string
    sessionID?: string
    info?: { id: string; parentID?: string }
    error?: { name: string; data?: { message?: string } }
    permission?: string
    patterns?: string[]
    tool?: { callID: string }
    part?: {
      type: string
      sessionID: string
      callID: string
      tool: string
      state?: { status: string; input: Record<string, unknown>; error?: string }
    }
  }
}

export interface V1 {
  generation: 1
  input: PluginInput
  /** The object that the host holds; it reads it at each call, so later additions count. */
  hooks: Hooks
  /** Adds to a hook, after those already there. The callback must contain its own errors. */
  hook<Name extends HookName>(name: Name, callback: (...args: Parameters<NonNullable<Hooks[Name]>>) => unknown): void
  onEvent(callback: (event: V1Event) => unknown): void
}

export function nativeV1(input: PluginInput): V1 {
  const hooks: Record<string, (...args: never[]) => unknown> = {}
  const hook = (name: string, callback: (...args: never[]) => unknown): void => {
    const earlier = hooks[name]
    hooks[name] = async (...args) => {
      await earlier?.(...args)
      await callback(...args)
    }
  }
  // The host does not wait for events, so one slow listener need not hold up the next, and none may reject.
  const onEvent: V1["onEvent"] = (callback) =>
    hook("event", ({ event }: { event: V1Event }) => void Promise.resolve(callback(event)).catch(() => undefined))
  return { generation: 1, input, hooks: hooks as Hooks, hook: hook as V1["hook"], onEvent }
}
