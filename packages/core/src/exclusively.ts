import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { hasCode, UserError } from "./errors.ts"
import { isInside } from "./folders.ts"
import { isRunning } from "./processes.ts"
import { removeIfEmpty } from "./remove-if-empty.ts"

const MAX_WAIT_MS = 60_000
/** Past this, the process with a claim's id is taken to be another one, as after a restart. */
const MAX_HOLD_MS = 5 * 60_000

/**
 * Runs `work` while no other process holds the lock in `state`; `who` names such a process in the error.
 * Each process adds a file named by its id, and steps back if it finds another. So a dead holder's file can be
 * removed without the risk of removing a live one's.
 */
export async function exclusively<Result>(
  state: string,
  who: string,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const folder = join(state, "lock.v1")
  const claim = join(folder, String(process.pid))
  const deadline = Date.now() + MAX_WAIT_MS
  for (;;) {
    const created = createWithFolders(claim)
    const rival = readdirSync(folder).find((name) => Number(name) !== process.pid && isHeld(folder, name))
    try {
      if (!rival) return await work()
    } finally {
      rmSync(claim, { force: true })
      // A command that refuses leaves no trace.
      for (let path = folder; created && isInside(created, path) && removeIfEmpty(path); ) path = dirname(path)
    }
    if (Date.now() > deadline) throw new UserError(`Another ${who} (process ${rival}) is still at work. Try again.`)
    await new Promise((resolve) => setTimeout(resolve, 10 + Math.random() * 50))
  }
}

/** Gives the topmost folder that it had to create. A rival may be removing the same folders. */
function createWithFolders(file: string, retries = 5): string | undefined {
  try {
    const created = mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, "")
    return created
  } catch (error) {
    if (retries > 0 && hasCode(error, "ENOENT")) return createWithFolders(file, retries - 1)
    throw error
  }
}

function isHeld(folder: string, name: string): boolean {
  const file = join(folder, name)
  const made = /^[1-9]\d{0,8}$/.test(name) && statSync(file, { throwIfNoEntry: false })?.mtimeMs
  if (!made) return false
  if (Date.now() - made < MAX_HOLD_MS && isRunning(Number(name))) return true
  rmSync(file, { force: true })
  return false
}
