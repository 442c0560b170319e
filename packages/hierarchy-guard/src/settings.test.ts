import { afterAll, expect, test } from "bun:test"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as fc from "fast-check"
import { loadSettings } from "./settings.ts"

const root = mkdtempSync(join(tmpdir(), "guard-"))
for (const folder of ["global", "project/.git", "project/.opencode", "project/src"]) {
  mkdirSync(join(root, folder), { recursive: true })
}
process.env.OPENCODE_CONFIG_DIR = join(root, "global")
afterAll(() => rmSync(root, { recursive: true }))

function load(project, global = "") {
  writeFileSync(join(root, "project/.opencode/hierarchy-guard.json"), project)
  writeFileSync(join(root, "global/hierarchy-guard.json"), global)
  return loadSettings(join(root, "project/src"))
}

test("the project's setting comes before the global one", () => {
  expect(load("").delegation).toBe("inherit")
  expect(load("{}", '{ "delegation": "off" }').delegation).toBe("off")
  expect(load('{ "delegation": "strict" }', '{ "delegation": "off" }').delegation).toBe("strict")
})

test("a BOM, CRLF, comments and letter case change nothing", () => {
  expect(load('\ufeff// why\r\n{ "delegation": "Off", }\r\n')).toMatchObject({ delegation: "off", problems: [] })
})

test.each([
  ['{ "delegaton": "off" }', 'Did you mean "delegation"?'],
  ['{ "delegation": false }', 'Use "inherit", "strict" or "off".'],
  ['"off"', "Write {"],
  ['{ "delegation": ', "Correct that line."],
])("%s counts as strict, with a remedy", (text, remedy) => {
  expect(load(text)).toMatchObject({ delegation: "strict", problems: [{ remedy: expect.stringContaining(remedy) }] })
})

test("no other file throws, or turns delegation off", () => {
  const property = fc.property(fc.oneof(fc.string(), fc.json()), (text) => load(text).delegation !== "off")
  return fc.assert(property, { seed: 4 })
})
