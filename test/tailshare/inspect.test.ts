import { expect, test } from "bun:test"
import { exec, write } from "../support/sandbox.ts"
import { machine } from "./machine.ts"
import { NAME } from "./stand-in.ts"

async function inspect({ env }) {
  const script = 'import { inspect } from "@opencode-kit/tailshare/kit"; console.log(JSON.stringify(inspect(".")))'
  return JSON.parse((await exec(process.execPath, ["-e", script], { cwd: import.meta.dir, env })).stdout)
}

test("the inspection shows the hint, and a damaged ledger", async () => {
  const box = machine()
  write(box.home, { ".local/state/opencode-kit/tailshare/ledger.json": "{" })
  expect(await inspect(box)).toMatchObject({
    items: [{ kind: "hint", source: NAME }],
    problems: [{ severity: "error", message: expect.stringContaining("damaged") }],
  })
})

test("the inspection ends with a note when Tailscale hangs", async () => {
  expect(await inspect(machine({ daemon: "hung" }, { TAILSHARE_TIMEOUT: "0.2" }))).toMatchObject({
    items: [],
    problems: [{ severity: "note", message: expect.stringContaining("did not answer") }],
  })
})
