import { existsSync, realpathSync } from "node:fs"
import { dirname, join } from "node:path"
import { FileError, isRecord, readJsonc, writeAtomically } from "@opencode-kit/core"
import * as v from "valibot"
import type { Origin } from "./address.ts"

export const COMMIT = /^([\da-f]{40}|[\da-f]{64})$/

export interface Pin extends Origin {
  commit: string
}

const VERSION = 1

const Lock = v.object({
  version: v.literal(VERSION),
  repositories: v.array(
    v.object({
      url: v.string(),
      ref: v.optional(v.string()),
      path: v.optional(v.string()),
      commit: v.pipe(v.string(), v.regex(COMMIT)),
    }),
  ),
})

export function lockFile(configFile: string): string {
  return join(dirname(configFile), "remote-config.lock.json")
}

/** Undefined if there is no lock. One that cannot be read throws. */
export function readLock(configFile: string): Pin[] | undefined {
  const file = lockFile(configFile)
  if (!existsSync(file)) return undefined
  const value = readJsonc(file)
  const parsed = v.safeParse(Lock, value)
  if (parsed.success) return parsed.output.repositories
  if (isRecord(value) && Number(value.version) > VERSION) {
    throw new FileError({ file, message: "A newer opencode-kit wrote this lock", remedy: "Update opencode-kit." })
  }
  const message = `The lock is damaged at "${v.getDotPath(parsed.issues[0]) ?? "version"}"`
  throw new FileError({ file, message, remedy: 'Restore it, or delete it and run "opencode-kit remote lock".' })
}

export function writeLock(configFile: string, pins: Pin[]): void {
  const file = lockFile(configFile)
  const repositories = pins.map(({ url, ref, path, commit }) => ({ url, ref, path, commit }))
  const text = `${JSON.stringify({ version: VERSION, repositories }, null, 2)}\n`
  writeAtomically(existsSync(file) ? realpathSync(file) : file, text)
}
