import { dirname } from "node:path"
import { appendLog } from "@opencode-kit/core"
import { scratchPath } from "./cache/folders.ts"
import { labelOf } from "./config/address.ts"
import type { ConfigPlace } from "./config/find.ts"
import { openProject } from "./project.ts"
import { inParallel, refresh, settle } from "./sync.ts"

/** It names entries and holds no URL, which might carry a token. */
export interface Job extends ConfigPlace {
  positions: number[]
}

const SCRIPT = "const [url, job] = JSON.parse(process.env.REMOTE_SYNC_JOB); import(url).then((m) => m.runJob(job))"

/**
 * Refreshes in a process that outlives a short `opencode run`. The machine may have neither Node nor Bun, but
 * OpenCode's own binary is one of them when it is told so. `program` is the URL of the built plugin.
 */
export async function runDetached(program: string, job: Job): Promise<void> {
  const runtime = process.versions.bun ? { BUN_BE_BUN: "1" } : { ELECTRON_RUN_AS_NODE: "1" }
  const child = process.getBuiltinModule("node:child_process").spawn(process.execPath, ["-e", SCRIPT], {
    // In the project, Bun would load its .env and run the preloads of its bunfig.toml.
    cwd: dirname(scratchPath()),
    env: { ...process.env, ...runtime, REMOTE_SYNC_JOB: JSON.stringify([program, job]) },
    stdio: "ignore",
    detached: true,
    windowsHide: true,
  })
  child.unref()
  const code = await new Promise((resolve) => child.on("exit", resolve).on("error", resolve))
  // The plugin's file may have been moved since it was loaded.
  if (code !== 0) await runJob(job)
}

export async function runJob({ positions, ...place }: Job): Promise<void> {
  const { states, config } = openProject(place)
  const targets = states.filter(({ source }) => positions.includes(source.position)).map(({ target }) => target)
  await inParallel(targets, async (target) => {
    const { failure } = await refresh(target, { timeoutMs: config.timeoutMs })
    if (failure) appendLog("remote-sync", `${labelOf(target)}: ${failure}`)
  })
  settle(place)
}
