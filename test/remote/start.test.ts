import { expect, test } from "bun:test"
import { readFileSync, rmSync, truncateSync } from "node:fs"
import { join } from "node:path"
import { until } from "../support/sandbox.ts"
import { gitServer } from "./git-server.ts"
import { filesBelow, machine, skills } from "./machine.ts"
import { killAtRandom, startTogether } from "./stress.ts"

async function setUp(settings = {}) {
  const server = await gitServer()
  const team = server.repository("team", skills({ a: "one" }))
  return { server, team, ...machine({ ...settings, repositories: [{ url: team.url }] }) }
}

test("a refresh outlives the start that began it, and the next start uses it", async () => {
  const { team, start, cache } = await setUp({ refreshSeconds: 0 })
  await start()
  const next = team.commit(skills({ a: "two" }))
  expect((await start()).skills).toEqual({ a: "one" })
  await until(() => filesBelow(join(cache, "heads")).some((file) => readFileSync(file, "utf8").includes(next)))
  expect((await start()).skills).toEqual({ a: "two" })
})

test("a start within refreshSeconds asks the remote nothing, and a blocking one waits for the latest", async () => {
  const { server, team, start, configure } = await setUp({ refreshSeconds: 3600 })
  await start()
  const { requests } = server.state
  team.commit(skills({ a: "two" }))
  expect([(await start()).skills, server.state.requests]).toEqual([{ a: "one" }, requests])
  configure({ sync: "blocking", timeoutSeconds: 60, repositories: [{ url: team.url }] })
  expect((await start()).skills).toEqual({ a: "two" })
})

test("with a snapshot, a start does not wait for a remote that hangs", async () => {
  const { server, start } = await setUp({ refreshSeconds: 0, timeoutSeconds: 3600 })
  await start()
  server.state.mode = "hung"
  const { requests } = server.state
  expect(await start()).toEqual({ skills: { a: "one" }, notices: "" })
  await until(() => server.state.requests > requests)
  server.stop()
})

test("a first start gives up on a remote that hangs, and says so", async () => {
  const { server, start } = await setUp({ timeoutSeconds: 1 })
  server.state.mode = "hung"
  expect(await start()).toEqual({ skills: {}, notices: expect.stringContaining("Nothing is loaded from it") })
})

test("a cut index is rebuilt offline, and an emptied cache is fetched again", async () => {
  const { server, start, cache, cached } = await setUp()
  await start()
  server.state.mode = "down"
  const index = filesBelow(cache).find((file) => /\.index-[\d.]+$/.test(file))
  truncateSync(index, readFileSync(index).length - 1)
  expect(await start()).toEqual({ skills: { a: "one" }, notices: "" })
  server.state.mode = "up"
  rmSync(join(cache, "snapshots", cached("snapshots")[0], "files"), { recursive: true })
  expect((await start()).skills).toEqual({ a: "one" })
})

test("eight starts at once, cold and during an update, all get whole content", async () => {
  expect(await startTogether(8)).toEqual({ starts: 16, partial: 0 })
})

test("kills at random points leave whole content and no litter", async () => {
  expect(await killAtRandom(12, 1)).toMatchObject({ partial: 0, litter: [] })
})
