import { expect, test } from "bun:test"
import { join } from "node:path"
import { userFolders } from "@opencode-kit/core"
import { applyPlan } from "../../apps/installer/src/profile/apply.ts"
import { readLedger } from "../../apps/installer/src/profile/ledger.ts"
import { readBackup } from "../../apps/installer/src/profile/live-config.ts"
import { planProfile } from "../../apps/installer/src/profile/plan.ts"
import { removeLinks, restoreConfig } from "../../apps/installer/src/profile/undo.ts"
import { built, exec, temporaryFolder, write } from "../support/sandbox.ts"
import { machine, tree } from "./machine.ts"

const OLD = '{"model": "old/old"}'
const NEW = '{\n  "$schema": "https://opencode.ai/config.json",\n  "model": "new/new"\n}\n'

test.concurrent.each([
  ["apply", "kill"],
  ["apply", "full disk"],
  ["restore", "kill"],
  ["restore", "full disk"],
])("%s with a %s at any step leaves a whole config, and can be finished and undone", async (action, FAULT) => {
  const seen = new Set()
  for (let step = 1; ; step++) {
    const { from, config, env, text } = machine(
      { "opencode.base.json": NEW, "skills/a/SKILL.md": "a" },
      { "opencode.json": OLD },
    )
    const folders = userFolders(env)
    const apply = () => applyPlan(planProfile({ from }, folders), folders)
    if (action === "restore") apply()
    const args = [
      "--require",
      join(import.meta.dir, "fault.cjs"),
      built("opencode-kit"),
      "profile",
      action,
      "--from",
      from,
    ]
    const { code, stderr } = await exec("node", args, { cwd: from, env: { ...env, FAULT, FAULT_STEP: String(step) } })
    if (code === 0) break
    expect(stderr).toBe(FAULT === "kill" ? "" : "opencode-kit profile: ENOSPC: no space left on device\n")
    seen.add(text())

    if (action === "apply") apply()
    if (text() === NEW) restoreConfig(false, folders)
    removeLinks(undefined, false, folders)
    expect(Object.keys(tree(config))).toEqual(["opencode.json"])
    expect(text()).toBe(OLD)
  }
  expect(seen).toEqual(new Set([OLD, NEW]))
})

test("applies that run at once each back up the config before theirs, and every link is on record", async () => {
  const { env, config, run, text } = machine({}, { "opencode.json": OLD })
  const profiles = Array.from({ length: 8 }, (_, n) =>
    write(temporaryFolder(), { "opencode.base.json": { model: `new/${n}` }, [`skills/s${n}/SKILL.md`]: "a" }),
  )
  const results = await Promise.all(profiles.map((from) => run(["apply", "--from", from])))
  expect(results.map(({ code }) => code)).toEqual(profiles.map(() => 0))

  const folders = userFolders(env)
  const saved = readLedger(folders).backups.map((backup) => String(readBackup(backup, folders).bytes))
  expect(saved[0]).toBe(OLD)
  expect(new Set([...saved, text()]).size).toBe(9)
  await run(["unlink"])
  expect(Object.keys(tree(config))).toEqual(["opencode.json"])
})
