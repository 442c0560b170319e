import { relative } from "node:path"
import type { Hook } from "../hooks/hook.ts"
import type { Powers } from "../load.ts"
import type { ServerDefinition } from "../mcp/read.ts"

export function summarise({ hooks, servers, skills }: Powers): string {
  const count = ({ length }: unknown[], one: string, many: string): string[] =>
    length > 0 ? [`${length} ${length > 1 ? many : one}`] : []
  return [
    ...count(hooks, "hook", "hooks"),
    ...count(servers, "MCP server", "MCP servers"),
    ...count(skills, "skill's allowed-tools", "skills' allowed-tools"),
  ].join(", ")
}

/** Rows of kind, file and what would happen. Variables are shown by name, and values that may be secrets not at all. */
export function describePowers({
  place,
  hooks,
  servers,
  skills,
}: Powers): [kind: string, file: string, what: string][] {
  const row = (kind: string, file: string, what: string): [string, string, string] => [
    kind,
    relative(place.folder, file),
    what,
  ]
  return [
    ...hooks.map((hook) => row(`hook ${hook.written}`, hook.file, describeHook(hook, place.folder))),
    ...servers.map((server) => row(`server ${server.name}`, server.file, describeServer(server))),
    ...skills.map(({ name, file, allowedTools = [] }) => {
      const tools = allowedTools.map(({ action, resource }) => (resource === "*" ? action : `${action}(${resource})`))
      return row(`skill ${name}`, file, `uses without asking: ${tools.join(", ")}`)
    }),
  ]
}

function describeHook({ action }: Hook, folder: string): string {
  if (action.type === "prompt") return `tells the agent: ${action.text}`
  if (action.type === "http") return `posts to ${masked(action.url)}${settings(action.headers)}`
  const place = action.cwd === folder ? "" : ` in ${relative(folder, action.cwd)}`
  return `runs ${masked([action.command].flat().join(" "))}${place}${settings(action.env)}`
}

function describeServer({ entry: { command, args, url, cwd, env, envFile, headers } }: ServerDefinition): string {
  const runs = command && `runs ${masked([command, ...(args ?? [])].join(" "))}${cwd ? ` in ${cwd}` : ""}`
  const connects = url && `connects to ${masked(url)}`
  return `${[runs, connects].filter(Boolean).join(", or ")}${settings({ ...env, ...headers })}${envFile ? `, with the variables in ${envFile}` : ""}`
}

// These change what a program does, so the user must see them.
const STEERS_PROGRAMS =
  /^(PATH|ENV|BASH_ENV|LD_\w+|DYLD_\w+|NODE_OPTIONS|NODE_PATH|PYTHON\w+|RUBYOPT|PERL5\w+|JAVA_TOOL_OPTIONS|GIT_\w+|npm_config_registry|\w+_INDEX_URL)$/i
const VARIABLES = /\$\{\{.*?\}\}|\$\{[^}:]*(:[\w-]+)?\}|\$\w+|^COPILOT_MCP_\w+$/g

function settings(values: Record<string, string | null>): string {
  const shown = Object.entries(values).map(([name, value]) => {
    return `${name}=${STEERS_PROGRAMS.test(name) ? masked(value ?? "") : (value?.match(VARIABLES)?.join(" ") ?? "***")}`
  })
  return shown.length > 0 ? `, with ${shown.join(" ")}` : ""
}

/** Hides plain words only, so that no command can hide behind a made-up secret. */
function masked(text: string): string {
  return text
    .replace(/(:\/\/)[\w%.:~+-]+@/g, "$1***@")
    .replace(
      /((?:key|token|secret|password|passwd|sig)\w*(?:=|: ?)|--?[\w-]*(?:key|token|secret|password) |Bearer )[\w%+.~=-]+(?![\w%+.~=/-])/gi,
      "$1***",
    )
}
