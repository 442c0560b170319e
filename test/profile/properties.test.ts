// In this process, for speed: hundreds of runs of the command would take a minute.
import { expect, test } from "bun:test"
import { chmodSync, existsSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import { userFolders } from "@opencode-kit/core"
import * as fc from "fast-check"
import { applyPlan } from "../../apps/installer/src/profile/apply.ts"
import { planProfile } from "../../apps/installer/src/profile/plan.ts"
import { removeLinks, restoreConfig } from "../../apps/installer/src/profile/undo.ts"
import { machine, tree } from "./machine.ts"

const keys = fc.constantFrom("a", "b", "10", "2", "mcp", "headers", "é *", "$schema")
const { settings } = fc.letrec<any>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 1.5, "x", "{env:X}"),
    fc.array(fc.string()),
    tie("settings"),
  ),
  settings: fc.dictionary(keys, tie("value"), { maxKeys: 4 }),
}))
const shared = fc.constantFrom(
  "AGENTS.md",
  "cli.json",
  "skills/a/SKILL.md",
  "skills/é b/SKILL.md",
  "agents/a.md",
  "plugins/p.js",
)
const files = fc.dictionary(shared, fc.constantFrom("one", "two"))
const scenario = fc.record({
  base: settings,
  overlay: settings,
  profileFiles: files,
  liveFiles: files,
  liveConfigs: fc.dictionary(
    fc.constantFrom("opencode.json", "opencode.jsonc"),
    settings.map((value) => `\ufeff// mine\r\n${JSON.stringify(value)}`),
  ),
  mode: fc.constantFrom(0o600, 0o644, 0o664),
  emptyFolders: fc.subarray(["skills", "agents"]),
  unlinksFirst: fc.boolean(),
})

function prepare({ base, overlay, profileFiles, liveFiles, liveConfigs, mode, emptyFolders }) {
  const profile = {
    ...profileFiles,
    "opencode.base.json": base,
    "overlays/plain.json": overlay,
    "scripts/s": "#!/bin/sh",
  }
  const here = machine(profile, { ...liveFiles, ...liveConfigs })
  for (const name of Object.keys(liveConfigs)) chmodSync(join(here.config, name), mode)
  for (const name of emptyFolders) mkdirSync(join(here.config, name), { recursive: true })
  const folders = userFolders(here.env)
  return { ...here, folders, apply: () => applyPlan(planProfile({ from: here.from }, folders), folders) }
}

test("a second apply changes nothing", () => {
  const property = fc.property(scenario, (chosen) => {
    const { home, apply } = prepare(chosen)
    apply()
    const once = tree(home)
    apply()
    expect(tree(home)).toEqual(once)
  })
  fc.assert(property, { seed: 7, numRuns: 150 })
})

test("restore and unlink, in either order, leave the config folder as it was before apply", () => {
  const property = fc.property(scenario, (chosen) => {
    const { config, folders, apply } = prepare(chosen)
    const before = tree(config)
    const { backups } = apply()
    const steps = [
      () => backups.length > 0 && restoreConfig(false, folders),
      () => removeLinks(undefined, false, folders),
    ]
    for (const step of chosen.unlinksFirst ? steps.toReversed() : steps) step()
    expect(tree(config)).toEqual(before)
    expect(existsSync(folders.bin)).toBe(false)
  })
  fc.assert(property, { seed: 7, numRuns: 150 })
})
