import { resolve } from "node:path"
import { closest, isRecord } from "@opencode-kit/core"
import * as v from "valibot"
import { checkEntry, Duration, type Origin, Scalar } from "../origin.ts"
import type { Scan } from "../scan.ts"
import { EVENTS, type Hook, type HookEvent } from "./hook.ts"

const Text = v.nullish(v.string())
const Entry = v.object({
  type: v.nullish(v.pipe(v.string(), v.toLowerCase(), v.picklist(["command", "http", "prompt"]))),
  ...{ bash: Text, powershell: Text, command: Text, linux: Text, osx: Text, windows: Text, exec: Text },
  args: v.nullish(v.array(Scalar)),
  cwd: Text,
  env: v.nullish(v.record(v.string(), Scalar)),
  timeoutSec: Duration,
  timeout: Duration,
  matcher: Text,
  url: Text,
  headers: v.nullish(v.record(v.string(), Scalar)),
  allowedEnvVars: v.nullish(v.array(v.string())),
  prompt: Text,
  comment: v.optional(v.unknown()),
  description: v.optional(v.unknown()),
})
type Entry = v.InferOutput<typeof Entry>

const DEFAULT_TIMEOUT_SECONDS = 30
const MAX_TIMEOUT_SECONDS = 86_400

export function readHookFile(content: Record<string, unknown>, origin: Origin, scan: Scan): Hook[] {
  if (typeof content.event === "string") return readOpencopilotHook(content, origin, scan)
  if (content.hooks === undefined) {
    scan.report("note", origin.file, 'The file has no "hooks", so it has no effect', "Nothing to do if it holds data.")
    return []
  }
  if (content.version !== undefined && String(content.version) !== "1") {
    scan.report("error", origin.file, "Only version 1 of the hook format is known", 'Set "version" to 1.')
    return []
  }
  return readHooks(content.hooks, origin, scan, content.version !== undefined)
}

/** A map of events to entries, or to Claude's `{ matcher, hooks }` groups. A malformed entry is dropped alone. */
export function readHooks(events: unknown, origin: Origin, scan: Scan, isForCli = false): Hook[] {
  if (!isRecord(events)) {
    scan.report("error", origin.file, '"hooks" must map events to lists', "Correct it; these hooks are left out.")
    return []
  }
  return Object.entries(events).flatMap(([written, entries]) => {
    const event = eventNamed(written)
    if (!event) {
      const likely = closest(written, EVENTS)
      const remedy = likely ? `Did you mean "${likely}"?` : "Remove it."
      scan.report(
        likely ? "error" : "note",
        origin.file,
        `The event "${written}" has no equivalent in OpenCode`,
        remedy,
      )
      return []
    }
    return [entries].flat().flatMap((entry) => {
      const isGroup = isRecord(entry) && Array.isArray(entry.hooks)
      const members = isGroup
        ? (entry.hooks as object[]).map((member) => ({ matcher: entry.matcher, ...member }))
        : [entry]
      return members.flatMap(
        (member) => readEntry(member, { ...origin, event, written }, isForCli || isGroup, scan) ?? [],
      )
    })
  })
}

function eventNamed(written: string): HookEvent | undefined {
  const lower = written.toLowerCase()
  if (lower === "stop") return "agentStop"
  return lower === "userpromptsubmit" ? "userPromptSubmitted" : EVENTS.find((event) => event.toLowerCase() === lower)
}

function readEntry(
  raw: unknown,
  head: Origin & Pick<Hook, "event" | "written">,
  isForCli: boolean,
  scan: Scan,
): Hook | undefined {
  const { file, folder, event, written } = head
  const label = `A ${written} hook`
  const entry = checkEntry(Entry, raw, { label, file, scan })
  if (!entry) return undefined
  const matcher = /^\**$/.test(entry.matcher ?? "") ? undefined : (entry.matcher ?? undefined)
  const action = actionOf(entry, event, folder)
  const fault = typeof action === "string" ? action : matcher && matcherFault(matcher)
  if (fault || typeof action === "string") {
    scan.report("error", file, `${label} ${fault}`, "Correct it; this entry is left out.")
    return undefined
  }
  // VS Code and the CLI both read PascalCase events, but name tools differently. Each has keys of its own.
  const isClaudeStyle = isForCli || Boolean(entry.bash ?? entry.exec ?? entry.timeoutSec ?? matcher)
  const form = /^[a-z]/.test(written)
    ? "cli"
    : isClaudeStyle && !(entry.linux ?? entry.osx ?? entry.windows)
      ? "claude"
      : "vscode"
  const seconds = Math.min(entry.timeoutSec ?? entry.timeout ?? DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS)
  return { ...head, form, matcher, action, timeoutMs: seconds * 1000 }
}

function matcherFault(matcher: string): string | undefined {
  try {
    return new RegExp(matcher) && undefined
  } catch {
    return `has the matcher "${matcher}", which is no regular expression`
  }
}

/** The action, or what is wrong with it. */
function actionOf(entry: Entry, event: HookEvent, folder: string): Hook["action"] | string {
  if (entry.type === "prompt") {
    return entry.prompt && event === "sessionStart"
      ? { type: "prompt", text: entry.prompt }
      : 'of type "prompt" needs a "prompt" and the sessionStart event'
  }
  if (entry.type === "http") {
    const url = entry.url ?? ""
    if (!/^(https:\/\/|http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(\/|$))/i.test(url))
      return 'needs a "url" that is https, or http on loopback'
    return { type: "http", url, headers: entry.headers ?? {}, allowedEnvVars: entry.allowedEnvVars ?? [] }
  }
  const forPlatform =
    process.platform === "win32"
      ? (entry.windows ?? entry.powershell)
      : ((process.platform === "darwin" ? entry.osx : entry.linux) ?? entry.bash)
  const command = entry.exec ? [entry.exec, ...(entry.args ?? [])] : (forPlatform ?? entry.command)
  if (!command) return "has no command for this platform"
  const cwd = resolve(folder, (entry.cwd ?? ".").replace("${workspaceFolder}", "."))
  return { type: "command", command, cwd, env: entry.env ?? {} }
}

/** opencopilot's own form: `{ event, script }`. */
function readOpencopilotHook({ event, script }: Record<string, unknown>, origin: Origin, scan: Scan): Hook[] {
  if (script !== undefined && event === "onChatStart")
    return readHooks({ sessionStart: { command: script } }, origin, scan)
  if (script !== undefined && event === "onFileSave") {
    return readHooks({ postToolUse: { command: script, matcher: "create|edit|apply_patch" } }, origin, scan)
  }
  const cause = script === undefined && event !== "onCodeReview" ? 'has no "script"' : "has no equivalent in OpenCode"
  scan.report("note", origin.file, `The event "${event}" ${cause}`, "Nothing runs for it.")
  return []
}
