// Scenarios that the tests run briefly, and the benchmark at length.
import { spawn } from "node:child_process"
import { rmSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import { built, write } from "../support/sandbox.ts"
import { gitServer } from "./git-server.ts"
import { CONFIG, filesBelow, machine, skills } from "./machine.ts"

const SKILLS = 30
const edition = (text) => skills(Object.fromEntries(Array.from({ length: SKILLS }, (_, index) => [`s${index}`, text])))
const isWhole = (bodies) => Object.keys(bodies).length === SKILLS && new Set(Object.values(bodies)).size === 1

async function setUp(refreshSeconds) {
  const team = (await gitServer()).repository("team", edition("0"))
  return { team, ...machine({ refreshSeconds, timeoutSeconds: 60, repositories: [{ url: team.url }] }) }
}

export async function startTogether(count) {
  const { team, start, remote } = await setUp(0)
  const together = () => Promise.all(Array.from({ length: count }, () => start()))
  const cold = await together()
  team.commit(edition("1"))
  const [warm] = await Promise.all([together(), remote("sync")])
  return {
    starts: cold.length + warm.length,
    partial: [...cold, ...warm].filter((each) => !isWhole(each.skills)).length,
  }
}

/** Kills the plugin's own refresh, in turn during a first fetch and during an update, and starts after each. */
export async function killAtRandom(kills, seed) {
  const { team, start, dir, env, cache, cached, remote } = await setUp(3600)
  const next = team.commit(edition("1"))
  const job = { file: join(dir, CONFIG), base: dir, positions: [0] }
  const script = `const { runJob } = await import(${JSON.stringify(built("remote-sync"))})
    console.log()
    await runJob(${JSON.stringify(job)})`
  async function refreshFor(ms) {
    const child = spawn(process.execPath, ["-e", script], { cwd: dir, env, stdio: ["ignore", "pipe", "ignore"] })
    await new Promise((resolve) => child.stdout.once("data", resolve))
    const started = performance.now()
    const timer = setTimeout(() => child.kill("SIGKILL"), ms)
    const code = await new Promise((resolve) => child.on("exit", resolve))
    clearTimeout(timer)
    return { isKilled: code === null, ms: performance.now() - started }
  }

  let span = (await refreshFor(60_000)).ms
  const outcome = { killed: 0, partial: 0 }
  const fractions = await fc.sample(fc.noBias(fc.integer({ min: 1, max: 1000 })), { seed, numRuns: kills * 3 })
  for (const [round, fraction] of fractions.entries()) {
    if (outcome.killed === kills) break
    const isUpdate = round % 2 === 1
    write(team.dir, { ".git/refs/heads/main": `${isUpdate ? next : team.first}\n` })
    if (!isUpdate) rmSync(cache, { recursive: true, maxRetries: 3 })
    const { isKilled, ms } = await refreshFor((span * fraction) / 800)
    if (isKilled) outcome.killed++
    else span = ms
    const { skills: bodies } = await start()
    const sizes = cached("snapshots").map((name) => filesBelow(join(cache, "snapshots", name, "files")).length)
    if (!isWhole(bodies) || sizes.some((size) => size !== SKILLS)) outcome.partial++
  }
  await remote("sync")
  return { ...outcome, litter: [...cached("scratch"), ...cached("leases")] }
}
