import { afterAll, beforeEach, expect, test } from "bun:test"
import { appendFileSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { logFile } from "@opencode-kit/core"
import * as fc from "fast-check"
import { logRefusal, readRefusals } from "./refusals.ts"

const state = mkdtempSync(join(tmpdir(), "guard-"))
process.env.XDG_STATE_HOME = state
const clear = () => rmSync(state, { recursive: true, force: true })
beforeEach(clear)
afterAll(clear)

const log = (action, resource) => logRefusal("/project", { sessionId: "s", agent: "a", action, resource })

test.each([
  ["shell", "curl -H 'Authorization: hunter2' x", "curl"],
  ["bash", "KEY=hunter2 curl x", undefined],
  ["bash", "ghp_hunter2", undefined],
  ["webfetch", `https://me:${"hunter2"}@example.com/hunter2?key=hunter2`, "example.com"],
  ["websearch", "hunter2", undefined],
  ["external_directory", "/hunter2/*", undefined],
  ["read", `mcp:db:postgres://me:${"hunter2"}@db`, undefined],
  ["edit", "src/a.ts", "src/a.ts"],
])("%s %s is logged as %s", (action, resource, target) => {
  log(action, resource)
  expect(readRefusals().map((entry) => entry.target)).toEqual([target])
})

test("the log is bounded, and keeps the newest", () => {
  for (let count = 0; count < 4000; count++) log("edit", `${count}`.padEnd(200))
  const refusals = readRefusals()
  expect(refusals.length).toBeLessThan(2000)
  expect(refusals.at(-1).target).toStartWith("3999")
})

test("any path gives one entry, and other lines are passed over", () => {
  const property = fc.property(fc.string({ unit: "binary", minLength: 1, maxLength: 3000, size: "max" }), (path) => {
    clear()
    log("edit", path)
    appendFileSync(logFile("hierarchy-guard-refusals"), `now {"version":2}\nnow {"vers\n`)
    expect(readRefusals()).toHaveLength(1)
  })
  return fc.assert(property, { seed: 4 })
})
