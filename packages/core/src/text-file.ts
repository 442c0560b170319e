import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs"
import { basename, dirname, join } from "node:path"
import { hasCode } from "./errors.ts"
import { FileError } from "./problem.ts"

const MAX_FILE_BYTES = 1024 * 1024

/** A UTF-8 file without its BOM, or undefined if there is none. Unreadable and oversized files throw. */
export function readText(file: string, maxBytes: number = MAX_FILE_BYTES): string | undefined {
  const size = sizeOf(file)
  if (size === undefined) return undefined
  if (size > maxBytes) {
    throw new FileError({ file, message: `The file is larger than ${maxBytes / 1024} KiB`, remedy: "Split it." })
  }
  const text = readFileSync(file, "utf8")
  if (text.includes("\0")) throw new FileError({ file, message: "The file is not UTF-8", remedy: "Save it as UTF-8." })
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text
}

function sizeOf(file: string): number | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false })
    // Reading a pipe or a device might never end.
    if (stats?.isFile() === false) throw new FileError({ file, message: "This is not a file", remedy: "Remove it." })
    return stats?.size
  } catch (error) {
    if (hasCode(error, "ENOTDIR")) return undefined
    throw error
  }
}

/** Leaves the old or the new content, whole, whenever it is interrupted. A symlink at `file` is replaced. */
export function writeAtomically(file: string, content: string | Uint8Array, mode = 0o644): void {
  mkdirSync(dirname(file), { recursive: true })
  // Rename is atomic only within one filesystem, so stage beside the target.
  const staged = join(dirname(file), `.${basename(file)}.${process.pid}.tmp`)
  try {
    const descriptor = openSync(staged, "w", mode)
    try {
      writeFileSync(descriptor, content)
      fsyncSync(descriptor)
    } finally {
      closeSync(descriptor)
    }
    renameSync(staged, file)
  } finally {
    rmSync(staged, { force: true })
  }
}
