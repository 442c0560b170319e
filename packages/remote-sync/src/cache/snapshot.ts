import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { type Problem, shortHash } from "@opencode-kit/core"
import { version } from "../../package.json"
import type { Content } from "../content/content.ts"
import { readContent } from "../content/read.ts"
import { cacheFolder, readRecord, replaceFile } from "./folders.ts"
import { readIndex, writeIndex } from "./index-file.ts"

/** Another release may read the same files differently. */
const INDEX = `.index-${version}`
const OMISSIONS = ".omissions.json"

/** The files of one commit below one path. Its folder exists only when it is whole, and its files never change. */
export interface Snapshot {
  commit: string
  path?: string
}

export function snapshotName({ commit, path }: Snapshot): string {
  return path ? `${commit}-${shortHash(path)}` : commit
}

function snapshotFolder(snapshot: Snapshot): string {
  return join(cacheFolder("snapshots"), snapshotName(snapshot))
}

/** The root keeps its own name, which may say what it holds. */
function snapshotRoot(snapshot: Snapshot, folder: string = snapshotFolder(snapshot)): string {
  return join(folder, basename(snapshot.path ?? "files"))
}

export function hasSnapshot(snapshot: Snapshot): boolean {
  return existsSync(snapshotRoot(snapshot))
}

/** `fill` writes the files, and returns a Problem for each that it had to leave out. */
export async function publishSnapshot(
  snapshot: Snapshot,
  scratch: string,
  fill: (root: string) => Promise<Problem[]> | Problem[],
): Promise<void> {
  const [staged, folder] = [join(scratch, "snapshot"), snapshotFolder(snapshot)]
  const root = snapshotRoot(snapshot, staged)
  mkdirSync(root, { recursive: true })
  const omissions = await fill(root)
  if (omissions.length > 0) writeFileSync(join(staged, OMISSIONS), JSON.stringify(omissions))
  writeIndex(join(staged, INDEX), contentOf(root), writeFileSync)
  mkdirSync(dirname(folder), { recursive: true })
  // What a cache cleaner has emptied would stand in the way for ever.
  if (existsSync(folder) && !hasSnapshot(snapshot)) renameSync(folder, join(scratch, "emptied"))
  try {
    renameSync(staged, folder)
  } catch (error) {
    // Another process may have been quicker.
    if (!hasSnapshot(snapshot)) throw error
  }
}

export function loadSnapshot(snapshot: Snapshot): Content {
  const root = snapshotRoot(snapshot)
  const file = join(dirname(root), INDEX)
  const indexed = readIndex(file, root)
  if (indexed) return indexed
  writeIndex(file, contentOf(root), replaceFile)
  return readIndex(file, root) ?? contentOf(root)
}

function contentOf(root: string): Content {
  const content = readContent(root)
  const omissions = readRecord<Problem[]>(join(dirname(root), OMISSIONS)) ?? []
  content.problems.push(...omissions.map((problem) => ({ ...problem, file: join(root, problem.file) })))
  return content
}
