import type { Awaitable, Handlers, Host } from "./host.ts"

/** What an adapter gives `definePlugin`, which adds all that is the same on both hosts. */
export interface Connection extends Omit<Host, "generation" | "log" | "on"> {
  /** Binds one handler, which never throws anything but a Refusal, to the host's hooks. */
  bind: { [Name in keyof Handlers]: (handler: Contained<Handlers[Name]>) => void }
}

/** A handler whose failure has been turned into no answer. */
export type Contained<Handler> = Handler extends (...args: infer Args) => infer Result
  ? (...args: Args) => Awaitable<Awaited<Result> | undefined>
  : never
