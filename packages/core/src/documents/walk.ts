import { type Dirent, readdirSync, realpathSync, statSync } from "node:fs"
import { basename, dirname, relative, sep } from "node:path"
import { hasCode } from "../errors.ts"
import { isInside } from "../folders.ts"
import { FileError, type Problem, problemFrom } from "../problem.ts"

const MAX_DEPTH = 20
const MAX_ENTRIES = 100_000

export interface Walk {
  /** In name order, each folder's own files before those of its subfolders. */
  files: string[]
  /** Links and folders that were not entered. */
  skipped: string[]
  /** The folders that were listed. */
  folders: string[]
}

/** The files below `folder` whose name matches. Links are followed only while they stay inside `root`, if one is given. */
export function walk(folder: string, name: RegExp, root: string | undefined, problems: Problem[]): Walk {
  const found: Walk = { files: [], skipped: [], folders: [] }
  const entered = new Set<string>()
  let budget = MAX_ENTRIES

  function attempt(path: string, step: () => void): void {
    try {
      step()
    } catch (error) {
      found.skipped.push(path)
      problems.push(problemFrom(error, path))
    }
  }

  function visit(directory: string, depth: number): void {
    if (depth > MAX_DEPTH) throw tooMuch(directory, `nested more than ${MAX_DEPTH} deep`)
    const entries = readdirSync(directory, { withFileTypes: true })
    found.folders.push(directory)
    budget -= entries.length
    if (budget < 0) throw tooMuch(directory, `past the limit of ${MAX_ENTRIES} files and folders`)
    const subfolders: string[] = []
    for (const entry of entries.sort(byName)) {
      const path = directory + sep + entry.name
      if (entry.name === "node_modules" || entry.name === ".git") found.skipped.push(path)
      else if (entry.isDirectory()) subfolders.push(path)
      else if (entry.isSymbolicLink()) attempt(path, () => follow(path, subfolders))
      else if (name.test(entry.name)) found.files.push(path)
    }
    for (const subfolder of subfolders) if (budget >= 0) attempt(subfolder, () => visit(subfolder, depth + 1))
  }

  function follow(link: string, subfolders: string[]): void {
    const target = resolveWithin(link, root)
    if (!statSync(target).isDirectory()) {
      if (name.test(basename(link))) found.files.push(link)
    } else if (entered.has(target) || isInside(target, realpathSync(dirname(link)))) found.skipped.push(link)
    else {
      entered.add(target)
      subfolders.push(link)
    }
  }

  attempt(folder, () => {
    if (!isFolder(folder)) return
    resolveWithin(folder, root)
    visit(folder, 0)
  })
  return found
}

/** The real path of a file that exists. Throws if a link takes it out of `root`. */
export function resolveWithin(path: string, root: string | undefined): string {
  const target = realpathSync(path)
  if (root === undefined || isInside(realpathSync(root), target)) return target
  const remedy = "Move what it points to into the repository."
  throw new FileError({ file: path, message: "This leads out of the repository, so it is not followed", remedy })
}

/** The file that a document refers to, if it exists inside one of `roots` and is no store of secrets. */
export function referencedFile(path: string, roots: (string | undefined)[]): string | undefined {
  try {
    const target = realpathSync(path)
    const isAllowed = (root: string | undefined): boolean => {
      const base = root === undefined ? dirname(target) : realpathSync(root)
      return isInside(base, target) && !SECRET.test(relative(base, target))
    }
    return statSync(target).isFile() && roots.some(isAllowed) ? target : undefined
  } catch {
    // Most of what looks like a reference is just a word.
    return undefined
  }
}

// OpenCode asks before it reads these; a reference would get round that.
const SECRET = /(^|[\\/])\.git[\\/]|\.env(?!\.example$)(\.[^\\/]*)?$/i

export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true
  } catch (error) {
    if (hasCode(error, "ENOTDIR")) return false
    throw error
  }
}

function byName(a: Dirent, b: Dirent): number {
  return a.name < b.name ? -1 : 1
}

function tooMuch(folder: string, what: string): FileError {
  return new FileError({ file: folder, message: `This folder is ${what}`, remedy: "Move other files elsewhere." })
}
