import { chmodSync, lstatSync, readFileSync, rmSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import { FileError, type UserFolders, writeAtomically } from "@opencode-kit/core"
import { entriesOf } from "./layout.ts"
import { type Backup, type Ledger, stateFolder, withFoldersFor, writeLedger } from "./ledger.ts"
import { readSettings, type Settings } from "./settings.ts"

export const PRIVATE_MODE = 0o600

export interface LiveConfig {
  file: string
  /** Undefined if the file does not exist. */
  settings: Settings | undefined
  /** A second file with settings, which OpenCode loads first. */
  beneath?: { file: string; settings: Settings }
}

/** A config file's exact state; undefined stands for no file. */
export type Snapshot = { bytes: Buffer; mode: number } | undefined

/** Of two files it picks the one that OpenCode loads last, unless that is a stub which we did not write. */
export function readLiveConfig(folders: UserFolders, lastWritten?: Backup["name"]): LiveConfig {
  const read = (name: Backup["name"]): LiveConfig => {
    const file = resolve(folders.opencode, name)
    return { file, settings: readSettings(file) }
  }
  const [json, jsonc] = [read("opencode.json"), read("opencode.jsonc")]
  if (!jsonc.settings) return json
  if (!json.settings) return jsonc
  // OpenCode 1.x creates a stub at its first start, and people then write their config beside it.
  if (isStub(jsonc.settings) && lastWritten !== "opencode.jsonc") return json
  return isStub(json.settings) ? jsonc : { ...jsonc, beneath: { file: json.file, settings: json.settings } }
}

function isStub(settings: Settings): boolean {
  return [...settings.keys()].every((key) => key === "$schema")
}

/** Throws for a symlink: replacing it would cut it, and writing through it would edit someone else's file. */
export function takeSnapshot(file: string): Snapshot {
  const stats = lstatSync(file, { throwIfNoEntry: false })
  if (!stats) return undefined
  if (stats.isFile()) return { bytes: readFileSync(file), mode: stats.mode & 0o777 }
  throw new FileError({
    file,
    message: "The config is a link, and links are never overwritten",
    remedy: "Put a copy in its place.",
  })
}

export function readBackup({ saved }: Backup, folders: UserFolders): Snapshot {
  return saved && { bytes: readFileSync(backupPath(saved.copy, folders)), mode: saved.mode }
}

export function backupPath(copy: string, folders: UserFolders): string {
  return join(stateFolder(folders), "backups", copy)
}

/** Backs `file` up, then replaces it in one step. The result's last backup is the one just made. */
export function replaceConfig(file: string, next: Snapshot, ledger: Ledger, folders: UserFolders): Ledger {
  const backups = [...ledger.backups, backUp(file, folders)]
  const updated = withFoldersFor({ ...ledger, backups }, [file])
  writeLedger(folders, updated)
  removeStagedFiles(folders.opencode)
  if (!next) {
    rmSync(file)
    return updated
  }
  writeAtomically(file, next.bytes, PRIVATE_MODE)
  chmodSync(file, next.mode)
  return updated
}

function backUp(file: string, folders: UserFolders): Backup {
  const name = basename(file) as Backup["name"]
  const current = takeSnapshot(file)
  if (!current) return { name }
  const unique = process.getBuiltinModule("node:crypto").randomUUID().slice(0, 8)
  const copy = `${new Date().toISOString().replace(/[:.]/g, "-")}-${unique}-${name}`
  writeAtomically(backupPath(copy, folders), current.bytes, PRIVATE_MODE)
  return { name, saved: { copy, mode: current.mode } }
}

/** What a killed run left half-written. */
function removeStagedFiles(folder: string): void {
  for (const { path } of entriesOf(folder, /^(?!\.opencode\.jsonc?\.\d+\.tmp$)/)) rmSync(path, { force: true })
}
