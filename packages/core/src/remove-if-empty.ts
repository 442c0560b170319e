import { rmdirSync } from "node:fs"
import { hasCode } from "./errors.ts"

/** Whether the folder is gone afterwards. */
export function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder)
    return true
  } catch (error) {
    if (hasCode(error, "ENOTEMPTY", "EEXIST")) return false
    if (hasCode(error, "ENOENT", "ENOTDIR")) return true
    throw error
  }
}
