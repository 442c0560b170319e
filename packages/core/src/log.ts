import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { userFolders } from "./folders.ts"

const MAX_LOG_BYTES = 256 * 1024
const MAX_LINE_LENGTH = 2000

/** The older half of a full log moves to `<file>.1`. */
export function logFile(name: string): string {
  return join(userFolders().state, "logs", `${name}.log`)
}

export function appendLog(name: string, message: string): void {
  const file = logFile(name)
  const line = `${new Date().toISOString()} ${message.slice(0, MAX_LINE_LENGTH).replace(/\p{Cc}+/gu, " ")}\n`
  try {
    const size = statSync(file, { throwIfNoEntry: false })?.size
    if (size === undefined) mkdirSync(dirname(file), { recursive: true })
    else if (size > MAX_LOG_BYTES) renameSync(file, `${file}.1`)
    appendFileSync(file, line, { mode: 0o600 })
  } catch {
    // A read-only or full disk must not stop a plugin, and there is nowhere else to tell of it.
  }
}
