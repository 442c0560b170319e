import { rmSync } from "node:fs"
import { join } from "node:path"
import { shortHash } from "@opencode-kit/core"
import type { Pin } from "../config/lock.ts"
import { cacheFolder, isAbandoned, namesIn, ownedName, readRecord, removeAbandoned, replaceFile } from "./folders.ts"
import { type Snapshot, snapshotName } from "./snapshot.ts"

/** The last good snapshot of one entry of a config. */
export interface Use extends Pin {
  /** The entry's filters and permissions, as JSON. */
  choices: string
}

export interface Usage {
  configFile: string
  uses: Use[]
}

function usageFile(configFile: string): string {
  return join(cacheFolder("configs"), shortHash(configFile))
}

export function readUses(configFile: string): Use[] {
  const usage = readRecord<Usage>(usageFile(configFile))
  return usage?.configFile === configFile ? usage.uses : []
}

export function writeUses(configFile: string, uses: Use[]): void {
  replaceFile(usageFile(configFile), JSON.stringify({ configFile, uses } satisfies Usage))
}

export interface Lease {
  /** Adds to what is held: a session may still read the files of an earlier snapshot. */
  hold(snapshots: Snapshot[]): void
  release(): void
}

/** Keeps snapshots from being collected while this process lives. */
export function createLease(): Lease {
  const file = join(cacheFolder("leases"), ownedName())
  const held = new Set<string>()
  return {
    hold(snapshots) {
      const before = held.size
      for (const snapshot of snapshots) held.add(snapshotName(snapshot))
      if (held.size === before) return
      replaceFile(file, JSON.stringify([...held]))
      // A host may exit without telling its plugins, and a locked project never refreshes.
      removeAbandoned("leases")
    },
    release: () => rmSync(file, { force: true }),
  }
}

export function leasedNames(): string[] {
  const folder = cacheFolder("leases")
  return namesIn(folder).flatMap((name) => (isAbandoned(name) ? [] : (readRecord<string[]>(join(folder, name)) ?? [])))
}
