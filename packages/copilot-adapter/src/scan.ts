import { existsSync } from "node:fs"
import {
  FileError,
  isRecord,
  type Problem,
  problemFrom,
  readJsonc,
  resolveWithin,
  type Walk,
  walk,
} from "@opencode-kit/core"

/** One reading of a project's files: what went wrong, and what to watch for changes. */
export class Scan {
  readonly problems: Problem[] = []
  readonly found: string[] = []
  readonly absent: string[] = []
  readonly startedAt: number = Date.now()

  has(path: string): boolean {
    const exists = existsSync(path)
    ;(exists ? this.found : this.absent).push(path)
    return exists
  }

  walk(folder: string, name: RegExp, root: string | undefined): Walk {
    if (!this.has(folder)) return { files: [], skipped: [], folders: [] }
    const result = walk(folder, name, root, this.problems)
    for (const path of [result.files, result.folders].flat()) this.found.push(path)
    return result
  }

  /** Whether `file` is there and, links followed, inside `root`. */
  isReadable(file: string, root: string | undefined): boolean {
    return this.has(file) && this.attempt(file, () => resolveWithin(file, root)) !== undefined
  }

  /** A JSON file's top-level object. */
  json(file: string, root: string | undefined): Record<string, unknown> | undefined {
    if (!this.isReadable(file, root)) return undefined
    return this.attempt(file, () => {
      const value = readJsonc(file)
      if (value === undefined || isRecord(value)) return value
      throw new FileError({ file, message: "The file must hold a JSON object", remedy: "Put its content in { }." })
    })
  }

  attempt<Result>(file: string, work: () => Result): Result | undefined {
    try {
      return work()
    } catch (error) {
      this.problems.push(problemFrom(error, file))
      return undefined
    }
  }

  report(severity: Problem["severity"], file: string, message: string, remedy: string): void {
    this.problems.push({ severity, file, message, remedy })
  }
}
