import { type Dirent, readdirSync, statSync } from "node:fs"
import { join } from "node:path"
import { hasCode } from "@opencode-kit/core"

export const BASE_FILE = "opencode.base.json"
export const CREDENTIAL_FILES = ["auth.json", "credential.json", "service.json"]

const FILES = ["AGENTS.md", "cli.json", "remote-config.json", "remote-config.lock.json"]
const FOLDERS = ["skills", "plugins", "agents", "commands"].flatMap((name) => [name, name.slice(0, -1)])
const LITTER = /^[.#]|~$|^(?:node_modules|__pycache__|thumbs\.db|desktop\.ini)$/i

export interface Entry {
  /** Its place below a profile or OpenCode's config folder, in the letter case that OpenCode looks for. */
  name: string
  path: string
  isFolder: boolean
}

/** What a profile and OpenCode's config folder have in common, besides the config itself. */
export function sharedEntries(root: string): Entry[] {
  return entriesOf(root).flatMap((entry): Entry[] => {
    const name = (entry.isFolder ? FOLDERS : FILES).find((known) => known.toLowerCase() === entry.name.toLowerCase())
    if (name === undefined) return []
    if (!entry.isFolder) return [{ ...entry, name }]
    return entriesOf(entry.path)
      .filter((child) => child.isFolder || !name.startsWith("skill"))
      .map((child) => ({ ...child, name: join(name, child.name) }))
  })
}

/** The entries of the subfolder called `name`, in any letter case. */
export function entriesBelow(root: string, name: string): Entry[] {
  return entriesOf(root)
    .filter((entry) => entry.name.toLowerCase() === name)
    .flatMap((entry) => entriesOf(entry.path))
}

/** Files and folders in order of name, through symlinks, without hidden files and editors' leftovers. */
export function entriesOf(folder: string, skipped: RegExp = LITTER): Entry[] {
  return readFolder(folder)
    .filter(({ name }) => !skipped.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name)
      const kind = entry.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : entry
      return kind?.isFile() || kind?.isDirectory() ? [{ name: entry.name, path, isFolder: kind.isDirectory() }] : []
    })
}

function readFolder(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return []
    throw error
  }
}
