import { lstatSync, mkdirSync, readFileSync, readlinkSync, statSync, symlinkSync, unlinkSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { hasCode, type Problem, UserError, type UserFolders } from "@opencode-kit/core"
import { pluginNotes, scriptNotes } from "./entry-notes.ts"
import { entriesBelow, entriesOf, sharedEntries } from "./layout.ts"
import type { Ledger, Link } from "./ledger.ts"

/** `copy` is a real file or folder that equals the profile's, as `init` leaves them; `skip` is anything else in the way. */
export type LinkAction = "keep" | "link" | "relink" | "unlink" | "copy" | "skip"
export type PlannedLink = Link & { action: LinkAction }

export function planLinks(
  profile: string,
  ledger: Ledger,
  folders: UserFolders,
): { links: PlannedLink[]; problems: Problem[] } {
  const shared = sharedEntries(profile)
  const scripts = entriesBelow(profile, "scripts").filter(({ isFolder }) => !isFolder)
  const wanted = [
    ...shared.map(({ name, path }) => ({ path: resolve(folders.opencode, name), target: path })),
    ...scripts.map(({ name, path }) => ({ path: join(folders.bin, name), target: path })),
  ]
  const targets = new Map(wanted.map(({ path, target }) => [path, target]))
  const stale = ledger.links.filter((link) => targets.get(link.path) !== link.target && isInPlace(link))
  const stalePaths = new Set(stale.map(({ path }) => path))
  const links: PlannedLink[] = [
    ...wanted.map((link) => ({ ...link, action: stalePaths.has(link.path) ? "relink" : actionFor(link) }) as const),
    ...stale.filter(({ path }) => !targets.has(path)).map((link) => ({ ...link, action: "unlink" }) as const),
  ]
  return { links, problems: [...shared.flatMap(pluginNotes), ...scripts.flatMap(scriptNotes)] }
}

function actionFor(link: Link): LinkAction {
  try {
    if (!lstatSync(link.path, { throwIfNoEntry: false })) return canHoldLinks(dirname(link.path)) ? "link" : "skip"
    if (isInPlace(link)) return "keep"
    return isSameContent(link.path, link.target) ? "copy" : "skip"
  } catch (error) {
    if (hasCode(error, "ENOTDIR", "ELOOP")) return "skip"
    throw error
  }
}

/** False where a file or a dangling link has the folder's name. */
function canHoldLinks(folder: string): boolean {
  return statSync(folder, { throwIfNoEntry: false })?.isDirectory() ?? !lstatSync(folder, { throwIfNoEntry: false })
}

export function isInPlace({ path, target }: Link): boolean {
  try {
    return resolve(dirname(path), readlinkSync(path)) === target
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "EINVAL")) return false
    throw error
  }
}

function isSameContent(path: string, other: string): boolean {
  const [stats, otherStats] = [statSync(path, { throwIfNoEntry: false }), statSync(other)]
  if (stats?.isFile() && otherStats.isFile())
    return stats.size === otherStats.size && readFileSync(path).equals(readFileSync(other))
  if (!stats?.isDirectory() || !otherStats.isDirectory()) return false
  const [entries, others] = [entriesOf(path), entriesOf(other)]
  return (
    entries.length === others.length &&
    entries.every(
      (entry, index) => entry.name === others[index]?.name && isSameContent(entry.path, join(other, entry.name)),
    )
  )
}

export function changeLinks(links: PlannedLink[]): void {
  const made = links.filter(({ action }) => action === "link" || action === "relink")
  for (const { path, action } of links) if (action === "relink" || action === "unlink") unlinkSync(path)
  for (const folder of new Set(made.map(({ path }) => dirname(path)))) mkdirSync(folder, { recursive: true })
  for (const link of made) makeLink(link)
}

function makeLink(link: Link): void {
  // Windows lets anyone make a junction to a folder, but a symlink only in Developer Mode.
  const isWindows = process.platform === "win32"
  try {
    symlinkSync(link.target, link.path, isWindows && statSync(link.target).isDirectory() ? "junction" : "file")
  } catch (error) {
    if (!isWindows || !hasCode(error, "EPERM")) throw error
    throw new UserError(`Windows refused to link ${link.path}. Turn on Developer Mode, then apply again.`, {
      cause: error,
    })
  }
}
