import type { Origin } from "../origin.ts"

export const EVENTS = [
  "sessionStart",
  "sessionEnd",
  "userPromptSubmitted",
  "userPromptTransformed",
  "preToolUse",
  "permissionRequest",
  "postToolUse",
  "postToolUseFailure",
  "agentStop",
  "subagentStart",
  "subagentStop",
  "preCompact",
  "errorOccurred",
  "notification",
] as const

export type HookEvent = (typeof EVENTS)[number]

/** Whose payload and tool names a script expects. The last two share snake_case fields. */
export type Form = "cli" | "claude" | "vscode"

export interface Hook extends Origin {
  event: HookEvent
  /** The event's name as written. */
  written: string
  form: Form
  /** A regular expression for the whole name of a tool, an agent or a kind of notification. */
  matcher?: string
  action: CommandAction | HttpAction | { type: "prompt"; text: string }
  timeoutMs: number
}

export interface CommandAction {
  type: "command"
  /** A line for the shell, or a program and its arguments. */
  command: string | string[]
  cwd: string
  env: Record<string, string>
}

export interface HttpAction {
  type: "http"
  url: string
  headers: Record<string, string>
  allowedEnvVars: string[]
}
