import { chmodSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs"
import { FileError } from "./problem.ts"
import { readText, writeAtomically } from "./text-file.ts"

/** Rewrites a user's file, or creates it from `blank`. Keeps its mode and BOM, and a symlink to it. */
export function editText(file: string, blank: string, edit: (text: string) => string): void {
  if (!lstatSync(file, { throwIfNoEntry: false })) {
    writeAtomically(file, edit(blank))
    return
  }
  const target = realpathSync(file)
  const text = readText(target) ?? ""
  const original = readFileSync(target)
  const mark = original.subarray(0, original.length - Buffer.byteLength(text))
  // Bytes that did not decode would be lost in the rewrite.
  if (!original.equals(Buffer.concat([mark, Buffer.from(text)]))) {
    throw new FileError({ file, message: "The file is not UTF-8", remedy: "Save it as UTF-8." })
  }
  const mode = statSync(target).mode & 0o777
  writeAtomically(target, Buffer.concat([mark, Buffer.from(edit(text))]), mode)
  // The umask has narrowed it.
  chmodSync(target, mode)
}
