import { afterAll, expect, test } from "bun:test"
import { mkdirSync, mkdtempSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import * as fc from "fast-check"
import { readIndex, writeIndex } from "../cache/index-file.ts"
import { parseConfig } from "../config/read.ts"
import { readContent } from "./read.ts"
import { select } from "./select.ts"

const scratch = mkdtempSync(join(tmpdir(), "content-"))
afterAll(() => rmSync(scratch, { recursive: true }))

const md = (frontMatter = "description: D", body = "Body") => `---\n${frontMatter}\n---\n${body}`

function load(files, entry = {}, folder = "repository") {
  const root = join(mkdtempSync(join(scratch, "r")), folder)
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), typeof content === "string" ? content : JSON.stringify(content))
  }
  const [source] = parseConfig({ repositories: [{ url: "o/team.git", ...entry }] }, { file: "c", base: root }).sources
  const selection = select(readContent(root), source, "c")
  const names = selection.items.map(({ kind, value }) => `${kind.slice(0, -1)} ${value.name}`).sort()
  const named = (name) => selection.items.find(({ value }) => value.name === name).value
  return { ...selection, root, names, named }
}

const each = (...paths) => Object.fromEntries(paths.map((path) => [path, md(undefined, path)]))

test("finds every layout, and nothing hidden or inside a skill", () => {
  const files = each(
    ...["skill/a/b/SKILL.md", "Skills/c é/skill.md", ".claude/skills/d/SKILL.md", ".agents/skills/.curated/e/SKILL.md"],
    ...["agent/db/f.md", "agents/g.agent.md", ".opencode/agents/h.md", ".github/chatmodes/i.chatmode.md"],
    ...["command/j.md", "commands/k.md", ".github/prompts/l.prompt.md", "instructions/m.instructions.md"],
    ...[".claude/rules/n.md", "skill/.system/x/SKILL.md", "skill/a/b/inner/SKILL.md", "skill/a/b/agents/x.md"],
    ...["template/SKILL.md", "commands/README.md", "AGENTS.md", ".github/copilot-instructions.md"],
  )
  expect(load(files).names.join(", ")).toBe(
    "agent db/f, agent g, agent h, agent i, command j, command k, command l, instruction m, instruction n, " +
      "skill a-b, skill c é, skill d, skill e",
  )
})

test.each([
  ["a root SKILL.md", "repository", each("SKILL.md", "docs/x/SKILL.md"), ["skill team"]],
  ["skills with no folder around them", "repository", each("a/SKILL.md", "b/SKILL.md"), ["skill a", "skill b"]],
  ["a folder of agents", "agents", each("a.md"), ["agent a"]],
  ["a repository called agents", "agents", each("skills/a/SKILL.md", "NOTES.md"), ["skill a"]],
])("reads %s", (_, folder, files, names) => {
  expect(load(files, {}, folder).names).toEqual(names)
})

test("filters know an item by its path, and by its own name", () => {
  const files = { "skill/a/b/SKILL.md": md("name: own"), ...each("agent/a/b.md", "docs/x.md"), "plugin/a/b.ts": "" }
  const manifest = { "manifest.json": { instructions: [" ./docs/x.md "] } }
  const filters = { skills: ["a-b"], agents: ["a/b"], plugins: ["a-b"], instructions: ["docs/x.md"] }
  const all = load({ ...files, ...manifest }, filters)
  expect([all.names, all.problems]).toEqual([["agent a/b", "instruction docs/x.md", "plugin a-b", "skill own"], []])
  expect(load(files, { skills: { exclude: ["own"] } }).names).toEqual(["agent a/b"])
})

test("same-named files of different bundles all stay reachable", () => {
  const bundle = (name) => ({
    [`plugins/${name}/agents/lead.md`]: md("name: lead", name),
    [`plugins/${name}/agents/dev.md`]: md(`name: ${name}-dev\nmodel: sonnet`),
    [`plugins/${name}/commands/ship.md`]: md("agent: lead", "Run ${CLAUDE_PLUGIN_ROOT}/ship.js"),
    [`plugins/${name}/skills/style/SKILL.md`]: md("name: style\ndescription: D"),
    [`plugins/${name}/ship.js`]: "",
  })
  const files = { ...bundle("api"), ...bundle("web") }
  const { names, named, root, withheld } = load(files)
  expect(names.join(", ")).toBe(
    "agent api-dev, agent api/lead, agent web-dev, agent web/lead, command api/ship, command web/ship, " +
      "skill api-style, skill web-style",
  )
  expect(named("web/ship")).toMatchObject({
    agent: "web/lead",
    template: `Run ${join(root, "plugins", "web")}/ship.js`,
  })
  expect([named("web-style").isRegular, named("web-dev").mode, withheld]).toEqual([false, "subagent", []])
  expect(load(files, { agents: ["web/*"], commands: [], skills: [] }).names).toEqual([
    "agent web-dev",
    "agent web/lead",
  ])
})

test("a marketplace adds bundles from any folder inside the repository", () => {
  const plugins = [
    { name: "office", source: "./", skills: ["./skills/pdf", "./extra/xlsx"] },
    { name: "tools", source: "tools", agents: "./special/x.md" },
    { name: "away", source: { source: "github", repo: "o/r" } },
    { name: "out", source: "../.." },
  ]
  const files = {
    ...each("skills/pdf/SKILL.md", "skills/art/SKILL.md", "extra/xlsx/SKILL.md", "all/tools/special/x.md"),
    ".claude-plugin/marketplace.json": { metadata: { pluginRoot: "./all" }, plugins },
  }
  const { names, problems } = load(files, { skills: ["office/*"] })
  expect(names).toEqual(["agent x", "skill pdf", "skill xlsx"])
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringContaining("another repository"),
    expect.stringContaining("not followed"),
  ])
})

test("a file that a plugin imports, or that tests it, is no plugin", () => {
  const files = {
    "plugins/a.ts": 'import "./lib/b.js"\nconst c = require("./c")',
    "plugins/a.test.ts": 'import "./a"',
    ...{ "plugins/lib/b.ts": "", "plugins/c/index.js": "", "plugins/types.d.ts": "", ".opencode/plugins/d.js": "" },
  }
  expect(load(files, { plugins: "*" }).names).toEqual(["plugin a", "plugin d"])
  expect([load(files).names, load(files).withheld.length, load(files, { plugins: [] }).withheld]).toEqual([[], 1, []])
})

test("a bad file costs only itself, and is a problem only where it is chosen", () => {
  const files = { ...each("agents/good.md"), "agents/bad.md": "---js\n{}\n---\nBody", "manifest.json": "{" }
  expect(load(files)).toMatchObject({ names: ["agent good"], problems: [{ line: 1 }, { line: 1 }] })
  expect(load(files, { agents: ["good"] }).problems).toHaveLength(1)
})

test("an index gives back its content under another root, or nothing if it is cut", () => {
  const file = join(scratch, "index")
  const content = (root, bodies) => ({
    root,
    items: bodies.map((body) => ({ kind: "skills", names: [body], value: { file: `${root}/a`, body } })),
  })
  const property = fc.property(fc.array(fc.string({ unit: "binary" })), fc.nat(), (bodies, cut) => {
    writeIndex(file, content("/staged", bodies), writeFileSync)
    expect(readIndex(file, 'C:\\$& "é"')).toEqual(content('C:\\$& "é"', bodies))
    truncateSync(file, cut % statSync(file).size)
    expect(readIndex(file, "/staged")).toBeUndefined()
  })
  fc.assert(property, { seed: 1 })
})
