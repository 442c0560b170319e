import { existsSync, renameSync, statSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { FileError, hasCode } from "@opencode-kit/core"
import { readLock } from "../config/lock.ts"
import { cacheFolder, namesIn, readRecord, remove, removeAbandoned, scratchPath } from "./folders.ts"
import { type Snapshot, snapshotName } from "./snapshot.ts"
import { leasedNames, type Usage } from "./usage.ts"

export const DAY_MS = 24 * 60 * 60_000

/** Removes litter, and the snapshots that no config, lock or running OpenCode has needed for `graceMs`. Names those. */
export function collectSnapshots(graceMs: number): string[] {
  removeAbandoned("scratch")
  removeAbandoned("leases")
  const needed = new Set([...configuredSnapshots(graceMs).map(snapshotName), ...leasedNames()])
  return namesIn(cacheFolder("snapshots")).filter((name) => {
    const folder = join(cacheFolder("snapshots"), name)
    try {
      if (needed.has(name)) touch(folder)
      return !needed.has(name) && isOlder(folder, graceMs) && discard(folder, name)
    } catch (error) {
      // Another process is collecting too, or Windows has a file of it open.
      if (hasCode(error, "ENOENT", "EBUSY", "EPERM", "ENOTEMPTY")) return false
      throw error
    }
  })
}

/** The rename makes the snapshot vanish whole. A start may have taken it just before. */
function discard(folder: string, name: string): boolean {
  const doomed = scratchPath()
  renameSync(folder, doomed)
  const isLeased = leasedNames().includes(name)
  if (isLeased) renameSync(doomed, folder)
  else remove(doomed)
  return !isLeased
}

function configuredSnapshots(graceMs: number): Snapshot[] {
  return namesIn(cacheFolder("configs")).flatMap((name) => {
    const file = join(cacheFolder("configs"), name)
    const usage = readRecord<Usage>(file)
    if (usage && existsSync(usage.configFile)) {
      touch(file)
      return [...usage.uses, ...lockedSnapshots(usage.configFile)]
    }
    // The config may be on another branch, or on a disk that is not mounted.
    if (usage && !isOlder(file, 30 * graceMs)) return usage.uses
    remove(file)
    return []
  })
}

function lockedSnapshots(configFile: string): Snapshot[] {
  try {
    return readLock(configFile) ?? []
  } catch (error) {
    // While a lock cannot be read, its config stays on the snapshots that it last used.
    if (error instanceof FileError) return []
    throw error
  }
}

function touch(path: string): void {
  utimesSync(path, new Date(), new Date())
}

function isOlder(path: string, ms: number): boolean {
  return ms === 0 || Date.now() - statSync(path).mtimeMs > ms
}
