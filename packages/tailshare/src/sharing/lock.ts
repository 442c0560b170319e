import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { isRunning, UserError } from "@opencode-kit/core"
import { stateFolder } from "./ledger.ts"

const MAX_WAIT_MS = 60_000
/** Past this, the process with a claim's id is taken to be another one, as after a restart. */
const MAX_HOLD_MS = 5 * 60_000

/**
 * Runs `work` while no other tailshare does: Tailscale guards one call, but not a look followed by a change.
 * Each process adds a file named by its id, and steps back if it finds another. So a dead holder's file can be
 * removed without the risk of removing a live one's.
 */
export async function exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
  const folder = join(stateFolder(), "lock.v1")
  const claim = join(folder, String(process.pid))
  const deadline = Date.now() + MAX_WAIT_MS
  mkdirSync(folder, { recursive: true })
  for (;;) {
    writeFileSync(claim, "")
    const rival = readdirSync(folder).find((name) => Number(name) !== process.pid && isHeld(folder, name))
    try {
      if (!rival) return await work()
    } finally {
      rmSync(claim, { force: true })
    }
    if (Date.now() > deadline) throw new UserError(`Another tailshare (process ${rival}) is still at work. Try again.`)
    await new Promise((resolve) => setTimeout(resolve, 10 + Math.random() * 50))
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
