import { existsSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import {
  FileError,
  isRecord,
  readJsonc,
  removeIfEmpty,
  sha256,
  type UserFolders,
  writeAtomically,
} from "@opencode-kit/core"
import * as v from "valibot"

const VERSION = 1
const MAX_BYTES = 64 * 1024 * 1024

const LedgerSchema = v.object({
  version: v.literal(VERSION),
  /** The profile that was applied last. */
  profile: v.optional(v.string()),
  /** An entry is written before its link is made, so a link is ours only while it has this target. */
  links: v.array(v.object({ path: v.string(), target: v.string() })),
  createdFolders: v.array(v.string()),
  /** Oldest first. Without `saved`, there was no config. */
  backups: v.array(
    v.object({
      name: v.picklist(["opencode.json", "opencode.jsonc"]),
      saved: v.optional(v.object({ copy: v.string(), mode: v.number() })),
    }),
  ),
})

/** What the profile commands have done to one OpenCode config folder. */
export type Ledger = v.InferOutput<typeof LedgerSchema>
export type Link = Ledger["links"][number]
export type Backup = Ledger["backups"][number]

/** One for each config folder, so that a backup never returns to another. */
export function stateFolder(folders: UserFolders): string {
  return join(folders.state, "profile", sha256(resolve(folders.opencode)).slice(0, 12))
}

export function readLedger(folders: UserFolders): Ledger {
  const file = join(stateFolder(folders), "ledger.json")
  if (!existsSync(file)) return { version: VERSION, links: [], createdFolders: [], backups: [] }
  const stored = readJsonc(file, MAX_BYTES)
  if (v.is(LedgerSchema, stored)) return stored
  if (isRecord(stored) && Number(stored.version) > VERSION) {
    throw new FileError({ file, message: "A newer opencode-kit wrote this record", remedy: "Upgrade opencode-kit." })
  }
  throw new FileError({ file, message: "This record of links and backups is damaged", remedy: "Move it aside." })
}

export function writeLedger(folders: UserFolders, ledger: Ledger): void {
  writeAtomically(join(stateFolder(folders), "ledger.json"), `${JSON.stringify(ledger)}\n`, 0o600)
}

/** `ledger` with the folders that writing `files` is about to create. */
export function withFoldersFor(ledger: Ledger, files: string[]): Ledger {
  const created = new Set(ledger.createdFolders)
  for (const parent of new Set(files.map((file) => dirname(file)))) {
    for (let folder = parent; !existsSync(folder) && folder !== dirname(folder); folder = dirname(folder))
      created.add(folder)
  }
  return { ...ledger, createdFolders: [...created] }
}

/** Removes the folders that we created and that are empty again. */
export function withoutEmptyFolders(ledger: Ledger): Ledger {
  const deepestFirst = ledger.createdFolders.toSorted((a, b) => b.length - a.length)
  return { ...ledger, createdFolders: deepestFirst.filter((folder) => !removeIfEmpty(folder)) }
}
