import { mkdirSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs"
import { dirname, isAbsolute, join } from "node:path"
import { hasCode, type Problem, resolveWithin } from "@opencode-kit/core"
import { readFiles, type TreeFile } from "../git/tree.ts"
import { contentTest } from "./wanted.ts"

// Git itself never commits these, but a server can send them.
const UNSAFE_PATH = /(^|\/)(|\.|\.\.|\.git)(\/|$)/i
const UNSAFE_ON_WINDOWS = /[\\:<>"|?*]|[. ](\/|$)|(^|\/)(git~1|con|prn|aux|nul|com\d|lpt\d)(\.|\/|$)/i

/** Returns a note for each piece of content that cannot be written, with its path from `root`. */
export async function writeFiles(repository: string, files: TreeFile[], root: string): Promise<Problem[]> {
  const omissions: Problem[] = []
  let isContent: ((path: string) => boolean) | undefined
  const omit = (file: string, message: string, remedy: string): void => {
    isContent ??= contentTest(files)
    if (isContent(file)) omissions.push({ severity: "note", file, message, remedy })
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
