import { basename, dirname, join, relative, resolve, sep } from "node:path"
import { loadDefinition } from "../documents/load.ts"
import { walk } from "../documents/walk.ts"
import { projectFolders, userFolders } from "../folders.ts"
import { readJsonc } from "../jsonc.ts"
import { isRecord } from "../records.ts"
import type { Named } from "./catalog.ts"

export interface OwnDefinition extends Named {
  kind: "agent" | "command" | "skill" | "server"
}

/** The folders from which OpenCode itself loads a project's definitions. */
export function configFolders(directory: string): string[] {
  const { home, opencode } = userFolders()
  const global = userFolders({ ...process.env, OPENCODE_CONFIG_DIR: "" }).opencode
  return [
    ...new Set([global, opencode, ...[home, ...projectFolders(directory)].map((folder) => join(folder, ".opencode"))]),
  ]
}

/** Where OpenCode finds skills with no help. */
export function ownSkillFolders(directory: string): string[] {
  const roots = [userFolders().home, ...projectFolders(directory)]
  return [
    ...configFolders(directory).flatMap((folder) => [join(folder, "skill"), join(folder, "skills")]),
    ...roots.flatMap((root) => [join(root, ".claude", "skills"), join(root, ".agents", "skills")]),
  ]
}

/** `extraFolders` are the config's `skills.paths`. */
export function ownSkills(directory: string, extraFolders: string[] = []): OwnDefinition[] {
  const extra = extraFolders.map((path) => resolve(directory, path.replace(/^~(?=\/)/, userFolders().home)))
  return [...ownSkillFolders(directory), ...extra]
    .flatMap((folder) => walk(folder, /^SKILL\.md$/, undefined, []).files)
    .map((file) => {
      const written = loadDefinition({ name: "", file, dialect: "opencode" }, (fields) => fields.text("name"), [])
      return { kind: "skill", name: written ?? basename(dirname(file)), file }
    })
}

/** What the user has defined, as far as files tell. The running host is the judge; this serves reports. */
export function ownDefinitions(directory: string): OwnDefinition[] {
  const folders = configFolders(directory)
  const markdown = (kind: "agent" | "command"): OwnDefinition[] =>
    folders
      .flatMap((folder) => [join(folder, kind), join(folder, `${kind}s`)])
      .flatMap((folder) =>
        walk(folder, /\.md$/, undefined, []).files.map((file) => {
          return { kind, name: relative(folder, file).slice(0, -3).replaceAll(sep, "/"), file }
        }),
      )
  const configured = configFiles(directory).flatMap(definedIn)
  return [...configured, ...markdown("agent"), ...markdown("command"), ...ownSkills(directory)]
}

export function configFiles(directory: string): string[] {
  const folders = [...configFolders(directory), ...projectFolders(directory)]
  return folders.flatMap((folder) => [join(folder, "opencode.json"), join(folder, "opencode.jsonc")])
}

/** A config's top-level keys; none if it is absent or broken, which OpenCode itself reports. */
export function readConfig(file: string): Record<string, unknown> {
  try {
    const config = readJsonc(file)
    return isRecord(config) ? config : {}
  } catch {
    return {}
  }
}

function definedIn(file: string): OwnDefinition[] {
  const { agent, agents, command, commands, mcp } = readConfig(file)
  const named = (kind: OwnDefinition["kind"], ...maps: unknown[]): OwnDefinition[] =>
    maps.filter(isRecord).flatMap((map) => Object.keys(map).map((name) => ({ kind, name, file })))
  const servers = isRecord(mcp) && isRecord(mcp.servers) ? mcp.servers : mcp
  return [...named("agent", agent, agents), ...named("command", command, commands), ...named("server", servers)]
}
