import { readFileSync, statSync } from "node:fs"
import { basename, relative, resolve } from "node:path"
import { readConfig, sha256 } from "@opencode-kit/core"
import type { Hook } from "../hooks/hook.ts"
import type { Powers } from "../load.ts"
import { namedScripts } from "./scripts.ts"

export interface Fingerprint {
  digest: string
  /** The files that it covers besides the definitions, whether they exist or not. */
  scripts: string[]
}

/** Changes whenever what a folder would run does, and not with the layout or comments of its files. */
export function fingerprint({ place, hooks, servers, skills }: Powers): Fingerprint {
  const { folder, root = folder } = place
  const inFolder = (path: string | null | undefined): string =>
    resolve(folder, (path ?? ".").replace(/^\$\{\{? *(workspaceFolder|github\.workspace) *\}\}?/, "."))
  const named = (command: string | string[], env: object, cwd: string): string[] =>
    [command, ...Object.values(env).map(String)].flatMap((text) => namedScripts(text, [cwd, folder], root))
  const ofHooks = hooks.flatMap(({ action }) =>
    action.type === "command" ? named(action.command, action.env, action.cwd) : [],
  )
  const ofServers = servers.flatMap(({ entry: { command, args, env, cwd, envFile } }) => [
    ...(command ? named([command, ...(args ?? [])], env ?? {}, inFolder(cwd)) : []),
    // It can set NODE_OPTIONS and the like.
    ...(envFile ? [inFolder(envFile)] : []),
  ])
  const scripts = [...new Set([...ofHooks, ...ofServers])].sort()

  const definitions = [
    hooks.map(({ file, written, matcher, agent, action }) => [
      relative(folder, file),
      written,
      matcher,
      agent,
      portable(action, folder),
    ]),
    servers.map(({ file, name, agent, entry, inputDefaults }) => [
      relative(folder, file),
      name,
      agent,
      entry,
      inputDefaults,
    ]),
    skills.map(({ name, allowedTools, body }) => [name, allowedTools, body]),
    scripts.map((file) => [relative(folder, file), sha256(codeIn(file))]),
  ]
  return { digest: sha256(JSON.stringify(definitions)), scripts }
}

/** The same folder may be reached through a link. */
function portable(action: Hook["action"], folder: string): Hook["action"] {
  return action.type === "command" ? { ...action, cwd: relative(folder, action.cwd) } : action
}

function codeIn(file: string): string | Uint8Array {
  // A new dependency is no new command.
  if (basename(file) === "package.json") {
    const { scripts, main, bin } = readConfig(file)
    return JSON.stringify([scripts, main, bin])
  }
  try {
    return statSync(file).isFile() ? readFileSync(file) : ""
  } catch {
    return ""
  }
}
