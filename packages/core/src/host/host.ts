import type { Effect } from "../permissions/rules.ts"
import type { V1 } from "./v1/native.ts"
import type { V2 } from "./v2/native.ts"

/** One project in a running OpenCode of either generation. Tools, arguments and actions have their 2.x names. */
export interface Host {
  readonly generation: 1 | 2
  readonly directory: string
  /** From `"plugin": [["…", { options }]]`. */
  readonly options: Record<string, unknown>
  /** For core's adapters only. */
  readonly native: V1 | V2
  log(message: string): void
  /** Shows a message in OpenCode's interface, once, as soon as someone is there to see it. */
  notify(message: string): void
  /** An error in a handler is logged and goes no further, unless it is a Refusal. */
  on<Name extends keyof Handlers>(name: Name, handler: Handlers[Name]): void
  session(id: string): Promise<Session>
  /** Whether the session has had a message before. */
  hasHistory(id: string): Promise<boolean>
  /** Gives an idle session's agent another turn. For a subagent, resolves to its answer. */
  continueSession(id: string, text: string): Promise<string>
}

export type Awaitable<T> = T | Promise<T>

export interface Handlers {
  /** Text for the end of the system prompt. Return the same text each time, or prompt caches miss. */
  system(sessionId: string, textSoFar: () => string): Awaitable<string | undefined>
  /** A message from the user, or a subagent's task. Returned text goes to the model with it. May refuse. */
  prompt(prompt: Prompt): Awaitable<string | undefined>
  /** May refuse. */
  beforeTool(call: ToolCall): Awaitable<void>
  afterTool(call: ToolCall, result: ToolResult): Awaitable<void>
  /** Never called for what the host denies. 1.x calls it only when it is about to ask the user. */
  permission(request: PermissionRequest): Awaitable<PermissionAnswer | undefined>
  /** The host does not wait for this handler, except at `compacting` and, on 2.x, `idle`. */
  session(event: SessionEvent): Awaitable<void>
  /** Variables to set in the agent's shell, given those that it has so far. */
  shellEnv(env: Readonly<Record<string, string | undefined>>): Awaitable<Record<string, string> | undefined>
  /** Rewrites a finished piece of the assistant's text. 1.x only. */
  prose(text: string): Awaitable<string>
  /** The last to be added runs first. */
  dispose(): Awaitable<void>
}

const REFUSAL = Symbol.for("opencode-kit.refusal")

/** Thrown by a handler to stop a call or a prompt. The model, or the user, gets its message. */
export class Refusal extends Error {
  readonly [REFUSAL] = true

  /** Each plugin has its own copy of this class, and one may refuse inside another's handler. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && REFUSAL in value
  }
}

export interface Session {
  agent: string | undefined
  parentId: string | undefined
}

export interface Prompt {
  sessionId: string
  text: string
  /** Absolute paths of attached files. */
  files: string[]
  replaceText(text: string): void
}

export interface ToolCall {
  sessionId: string
  id: string
  agent: string | undefined
  /** `shell`, `read`, `edit`, `write`, `patch`, `subagent`, `skill`, `<server>_<tool>`, … */
  tool: string
  input: Readonly<Record<string, unknown>>
  /** Has an effect in `beforeTool` only. */
  replaceInput(input: Record<string, unknown>): void
  /** In `beforeTool`: lets the call run only if the user agrees. 1.x cannot ask, so there it refuses. */
  askUser(reason: string): Promise<void>
}

export interface ToolResult {
  text: string
  /** 1.x tells of a failure too late to change what the model gets. */
  isError: boolean
  /** The session that a `subagent` call ran in. */
  childSessionId: string | undefined
  /** Adds a paragraph after the output, which stays as it is. */
  append(text: string): void
  replace(text: string): void
}

export interface PermissionRequest {
  sessionId: string
  callId: string | undefined
  agent: string | undefined
  action: string
  resources: readonly string[]
  effect: Effect
}

export interface PermissionAnswer {
  effect: Effect
  message?: string
}

export interface SessionEvent {
  type: "created" | "idle" | "failed" | "interrupted" | "compacting" | "compacted" | "deleted"
  sessionId: string
  error?: string
}
