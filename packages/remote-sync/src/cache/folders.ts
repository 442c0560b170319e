import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { hasCode, isRunning, userFolders } from "@opencode-kit/core"

type Area = "snapshots" | "heads" | "configs" | "leases" | "failures" | "scratch"

/** The version in the path is that of every format below it, so that two releases never read each other's files. */
export function cacheFolder(area: Area): string {
  return join(userFolders().cache, "remote-sync", "v1", area)
}

/** A name that tells whose it is, so that what a killed process left can be removed. */
export function ownedName(): string {
  return `${process.pid}.${Math.random().toString(36).slice(2, 10)}`
}

export function isAbandoned(name: string): boolean {
  return !isRunning(Number.parseInt(name, 10))
}

/** Removes what ended processes have left in an area. */
export function removeAbandoned(area: "scratch" | "leases"): void {
  const folder = cacheFolder(area)
  for (const name of namesIn(folder).filter(isAbandoned)) remove(join(folder, name))
}

/** An unused path on the same filesystem as the snapshots, from which a rename is atomic. */
export function scratchPath(): string {
  const folder = cacheFolder("scratch")
  // Private repositories end up below this folder's parents.
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  return join(folder, ownedName())
}

export async function withScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = scratchPath()
  mkdirSync(folder)
  try {
    return await work(folder)
  } finally {
    remove(folder)
  }
}

export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 })
}

export function replaceFile(file: string, text: string): void {
  const staged = scratchPath()
  writeFileSync(staged, text)
  mkdirSync(dirname(file), { recursive: true })
  renameSync(staged, file)
}

/** Undefined if the file is absent or cut short: all of the cache can be made again. */
export function readRecord<Value>(file: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8")) ?? undefined
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, "ENOENT", "ENOTDIR")) return undefined
    throw error
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort()
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return []
    throw error
  }
}
