import { realpathSync } from "node:fs"
import { resolve } from "node:path"
import { hasCode, isInside, UserError, type UserFolders } from "@opencode-kit/core"
import { type Backup, type Link, readLedger, withoutEmptyFolders, writeLedger } from "./ledger.ts"
import { changeLinks, isInPlace } from "./links.ts"
import { readBackup, replaceConfig, type Snapshot, takeSnapshot } from "./live-config.ts"

export interface Restoration {
  file: string
  restored: Backup
  /** The live config's own backup; undefined in a dry run. */
  saved: Backup | undefined
}

/** Saves the live config as a backup of its own, so a second `restore` undoes the first. */
export function restoreConfig(dryRun: boolean, folders: UserFolders): Restoration {
  const ledger = readLedger(folders)
  const fileOf = ({ name }: Backup): string => resolve(folders.opencode, name)
  // A run that was cut short leaves a backup of what is still live.
  const restored = ledger.backups.findLast(
    (backup) => !isSame(readBackup(backup, folders), takeSnapshot(fileOf(backup))),
  )
  if (!restored) throw new UserError(`There is no earlier config to bring back in ${folders.opencode}.`)
  const file = fileOf(restored)
  if (dryRun) return { file, restored, saved: undefined }
  const updated = replaceConfig(file, readBackup(restored, folders), ledger, folders)
  writeLedger(folders, withoutEmptyFolders(updated))
  return { file, restored, saved: updated.backups.at(-1) }
}

function isSame(a: Snapshot, b: Snapshot): boolean {
  return a && b ? a.mode === b.mode && a.bytes.equals(b.bytes) : a === b
}

/** Removes the links that `apply` made; with `from`, only those into that profile. */
export function removeLinks(from: string | undefined, dryRun: boolean, folders: UserFolders): Link[] {
  const ledger = readLedger(folders)
  const profile = from === undefined ? undefined : realFolder(from)
  const isChosen = ({ target }: Link): boolean => profile === undefined || isInside(profile, target)
  const removed = ledger.links.filter((link) => isChosen(link) && isInPlace(link))
  if (dryRun || ledger.profile === undefined) return removed
  changeLinks(removed.map((link) => ({ ...link, action: "unlink" })))
  writeLedger(folders, withoutEmptyFolders({ ...ledger, links: ledger.links.filter((link) => !isChosen(link)) }))
  return removed
}

function realFolder(folder: string): string {
  try {
    return realpathSync(folder)
  } catch (error) {
    // Links outlive a deleted profile.
    if (hasCode(error, "ENOENT")) return resolve(folder)
    throw error
  }
}
