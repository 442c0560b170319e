import { existsSync, realpathSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { FileError, projectRoot, readText, UsageError, UserError, type UserFolders } from "@opencode-kit/core"
import { BASE_FILE, type Entry, entriesBelow, entriesOf } from "./layout.ts"
import { merge, readSettings, type Settings } from "./settings.ts"

export const DEFAULT_ROLE = "plain"
// OpenCode 1.x writes this into a config that lacks it, which would be drift at every start.
export const SCHEMA: Settings = new Map([["$schema", "https://opencode.ai/config.json"]])

export interface Profile {
  folder: string
  role: string
  settings: Settings
}

export function loadProfile(from: string, chosenRole: string | undefined, folders: UserFolders): Profile {
  const base = baseOf(from)
  if (!base) {
    throw new UserError(
      `${resolve(from)} has no ${BASE_FILE}. Name a profile with --from, or start one with "profile init".`,
    )
  }
  const { role, file } = chosenRole === undefined ? storedRole(folders) : { role: chosenRole, file: undefined }
  const overlays = jsonFiles(entriesBelow(from, "overlays"))
  const overlay = only(overlays, role)
  if (!overlay && role !== DEFAULT_ROLE) {
    const known = [...new Set([DEFAULT_ROLE, ...overlays.map(({ name }) => name)])].join(", ")
    const message = `Unknown role "${role}"${file ? ` in ${file}` : ""}. Known roles: ${known}.`
    throw file ? new UserError(message) : new UsageError(message)
  }
  const layers = [base, overlay].flatMap((path) => (path && readSettings(path)) || [])
  return { folder: realpathSync(from), role, settings: merge(SCHEMA, ...layers) }
}

export function baseOf(folder: string): string | undefined {
  return only(jsonFiles(entriesOf(folder)), "opencode.base")
}

/** Named by their stems. */
function jsonFiles(entries: Entry[]): Entry[] {
  return entries.flatMap((entry) => {
    const name = /^(.+)\.jsonc?$/i.exec(entry.name)?.[1]
    return name === undefined ? [] : [{ ...entry, name }]
  })
}

function only(files: Entry[], stem: string): string | undefined {
  const [first, second] = files.filter(({ name }) => name.toLowerCase() === stem.toLowerCase())
  if (first && second) throw new UserError(`Both ${first.path} and ${second.path} exist. Keep one.`)
  return first?.path
}

export function hostFile(folders: UserFolders): string {
  return join(folders.config, "host.json")
}

function storedRole(folders: UserFolders): { role: string; file?: string } {
  const agentKit = [dirname(folders.config), join(folders.home, ".config")].map((root) =>
    join(root, "agent-kit", "host.json"),
  )
  for (const file of [hostFile(folders), ...agentKit]) {
    const host = readSettings(file)
    if (!host?.size) continue
    const role = host.get("role")
    if (typeof role === "string") return { role: role.trim(), file }
    throw new FileError({ file, message: "It names no role", remedy: `Write { "role": "${DEFAULT_ROLE}" }.` })
  }
  return { role: DEFAULT_ROLE }
}

/** Made by `git worktree add`, and not locked against removal. */
export function isTemporaryWorktree(folder: string): boolean {
  const root = projectRoot(folder)
  const marker = join(root, ".git")
  if (!statSync(marker, { throwIfNoEntry: false })?.isFile()) return false
  const gitFolder = resolve(root, (readText(marker) ?? "").replace(/^gitdir:/, "").trim())
  // A submodule has such a file too, but shares no folder with another checkout.
  return existsSync(join(gitFolder, "commondir")) && !existsSync(join(gitFolder, "locked"))
}
