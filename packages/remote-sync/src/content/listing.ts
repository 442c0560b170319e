import { existsSync } from "node:fs"
import { resolve, win32 } from "node:path"
import { FileError, isInside, isRecord, type Problem, problemFrom, readJsonc, resolveWithin } from "@opencode-kit/core"

/** The keys of a manifest or a marketplace; none if it is absent or broken. */
export function readListing(file: string, root: string, problems: Problem[]): Record<string, unknown> {
  try {
    const value = existsSync(file) ? resolveWithin(file, root) && readJsonc(file) : undefined
    return isRecord(value) ? value : {}
  } catch (error) {
    problems.push(problemFrom(error, file))
    return {}
  }
}

/** What an entry of a listing names from `base`, if that exists inside the source. */
export function listedPath(
  entry: unknown,
  base: string,
  { file, root }: { file: string; root: string },
  problems: Problem[],
): string | undefined {
  const written = typeof entry === "string" ? entry.trim().replaceAll("\\", "/") : ""
  const path = resolve(base, written)
  try {
    if (!written || win32.isAbsolute(written) || !isInside(root, path)) {
      const message = `${JSON.stringify(entry)} is no path inside the repository, so it is not followed`
      throw new FileError({ file, message, remedy: "Write a relative path." })
    }
    if (existsSync(path)) return resolveWithin(path, root) && path
    problems.push({ severity: "note", file, message: `"${written}" does not exist`, remedy: "Correct or remove it." })
  } catch (error) {
    problems.push(problemFrom(error, file))
  }
  return undefined
}
