import { mkdirSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs"
import { dirname, isAbsolute, join } from "node:path"
import { hasCode, type Problem, resolveWithin } from "@opencode-kit/core"
import { type Fetched, fetchBlobs, fetchCommit } from "../git/repository.ts"
import type { Remote } from "../git/run.ts"
import { listFiles, readFiles, type TreeFile } from "../git/tree.ts"
import { withScratch } from "./folders.ts"
import { hasSnapshot, publishSnapshot } from "./snapshot.ts"
import { checkLimits, contentTest, SMALL_FILE_BYTES, wantedFiles } from "./wanted.ts"

// Git itself never commits these, but a server can send them.
const UNSAFE_PATH = /(^|\/)(|\.|\.\.|\.git)(\/|$)/i
const UNSAFE_ON_WINDOWS = /[\\:<>"|?*]|[. ](\/|$)|(^|\/)(git~1|con|prn|aux|nul|com\d|lpt\d)(\.|\/|$)/i

/** Makes the snapshot of `ref` below `path`, and returns its commit. */
export function snapshotFromGit(remote: Remote, ref: string, path: string | undefined): Promise<string> {
  return withScratch(async (scratch) => {
    // Below a path everything is wanted and outside it nothing, so there the first request is for no file at all.
    const partial = await fetchCommit(scratch, remote, ref, path ? "blob:none" : `blob:limit=${SMALL_FILE_BYTES}`)
    const { commit } = partial
    if (hasSnapshot({ commit, path })) return commit
    const list = async (fetched: Fetched): Promise<TreeFile[]> => {
      const all = await listFiles(fetched, path)
      const files = path ? all : [...wantedFiles(all), ...all.filter(({ type }) => type === "submodule")]
      checkLimits(files)
      return [...new Set(files)]
    }
    let [fetched, files] = [partial, await list(partial)]
    const missing = files.filter(({ type, size }) => type !== "submodule" && size === undefined).map(({ id }) => id)
    if (missing.length > 0) {
      const isComplete = await fetchBlobs(partial.repository, remote, missing)
      if (!isComplete) fetched = await fetchCommit(scratch, remote, commit)
      files = await list(fetched)
    }
    await publishSnapshot({ commit, path }, scratch, (root) => writeFiles(fetched.repository, files, root))
    return commit
  })
}

async function writeFiles(repository: string, files: TreeFile[], root: string): Promise<Problem[]> {
  const omissions: Problem[] = []
  let isContent: ((path: string) => boolean) | undefined
  const omit = (file: string, message: string, remedy: string): void => {
    isContent ??= contentTest(files)
    if (isContent(file) || isContent(`${file}/`)) omissions.push({ severity: "note", file, message, remedy })
  }
  const create = ({ path }: TreeFile, write: () => void): void => {
    try {
      write()
    } catch (error) {
      if (!hasCode(error, "EEXIST", "ENOTDIR", "EISDIR", "ENAMETOOLONG", "EILSEQ")) throw error
      omit(path, "This name is too long, or is taken on this filesystem", "Rename it.")
    }
  }
  const writable = files.filter(({ path, type }) => {
    const isUnsafe = UNSAFE_PATH.test(path) || (process.platform === "win32" && UNSAFE_ON_WINDOWS.test(path))
    if (isUnsafe) omit(path, "This name cannot be written safely", "Rename it.")
    else if (type === "submodule") omit(path, "A submodule is not fetched", "Add it as a source of its own.")
    return !isUnsafe && type !== "submodule"
  })

  const folders = new Set<string>()
  const links = new Map<string, string>()
  for await (const batch of readFiles(repository, writable)) {
    for (const [file, bytes] of batch) {
      create(file, () => {
        const target = join(root, file.path)
        if (!folders.has(dirname(target))) mkdirSync(dirname(target), { recursive: true })
        folders.add(dirname(target))
        if (file.type === "link") links.set(file.path, String(bytes))
        else writeFileSync(target, bytes, { flag: "wx", mode: file.type === "program" ? 0o755 : 0o644 })
      })
    }
  }
  for (const path of addLinks(links, root)) {
    omit(path, "This link leads to no file of the source, so it is not followed", "Move its target into the source.")
  }
  return omissions
}

/** Links come last, so that nothing is written through one. Returns those that do not end inside `root`. */
function addLinks(links: Map<string, string>, root: string): string[] {
  const made = [...links].filter(([path, to]) => !isAbsolute(to) && succeeds(() => symlinkSync(to, join(root, path))))
  const sound = new Set(
    made.map(([path]) => path).filter((path) => succeeds(() => resolveWithin(join(root, path), root))),
  )
  for (const [path] of made) if (!sound.has(path)) unlinkSync(join(root, path))
  return [...links.keys()].filter((path) => !sound.has(path))
}

function succeeds(step: () => unknown): boolean {
  try {
    step()
    return true
  } catch {
    return false
  }
}
