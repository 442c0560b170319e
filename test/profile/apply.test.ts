import { expect, test } from "bun:test"
import { chmodSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { temporaryFolder, write } from "../support/sandbox.ts"
import { filesBelow, machine, skill, tree } from "./machine.ts"

const $schema = "https://opencode.ai/config.json"
const linked = ["AGENTS.md", "cli.json", "remote-config.json", "agents/a.md", "commands/c.md", "plugins/p.js"]

test("check shows masked drift and writes nothing; apply ends it", async () => {
  const server = (key) => ({ mcp: { a: { type: "remote", headers: { "X-Team": key } } } })
  const { profile, run, home, config, from, text } = machine(
    {
      ...Object.fromEntries(linked.map((name) => [name, "{}"])),
      "opencode.base.json": { ...server("{env:TEAM}"), share: "auto" },
      "overlays/work.json": { share: null, model: "a/b" },
      "skills/é b/SKILL.md": skill("b"),
      "plugins/folder/index.js": "",
      "scripts/tool": "#!/bin/sh\n",
    },
    { "opencode.json": server("opaque") },
  )
  const before = tree(home)
  const [drift, dry] = await Promise.all([profile("--role", "work"), profile("apply", "--role", "work", "--dry-run")])
  expect([drift.code, dry.code]).toEqual([1, 0])
  expect(drift.stdout).toContain('  - mcp.a.headers.X-Team: "<secret 1>"\n  + mcp.a.headers.X-Team: "{env:TEAM}"')
  expect(JSON.stringify([drift, dry])).not.toContain("opaque")
  expect(tree(home)).toEqual(before)

  const applied = await profile("apply", "--role", "work")
  expect(applied.code).toBe(0)
  expect(applied.stderr).toContain("plugins/folder: A plugin that is a folder is 2.x-only")
  expect(applied.stderr).toContain("{env:TEAM} refers to nothing here")
  expect(JSON.parse(text())).toEqual({ $schema, ...server("{env:TEAM}"), model: "a/b" })
  expect(tree(join(config, "opencode.json"))).toStartWith("600 ")
  expect(tree(/previous config is in (.*)/.exec(applied.stdout)[1])).toMatch(/^600 .*opaque/s)
  for (const name of [...linked, "skills/é b"]) expect(tree(join(config, name))).toBe(`-> ${join(from, name)}`)
  expect(tree(join(home, ".local/bin/tool"))).toBe(`-> ${from}/scripts/tool`)

  const remembered = await run(["--json"])
  expect(remembered.code).toBe(0)
  expect(JSON.parse(remembered.stdout)).toMatchObject({ profile: from, role: "work", drift: false })
})

test("the role comes from --role, our host.json, agent-kit's, or is plain", async () => {
  const { profile, home } = machine({ "overlays/a.json": {}, "overlays/b.json": {}, "overlays/c.json": {} })
  const role = async (...args) => JSON.parse((await profile("--json", ...args)).stdout).role
  expect(await role()).toBe("plain")
  write(home, { ".config/agent-kit/host.json": { role: "a" } })
  expect(await role()).toBe("a")
  write(home, { ".config/opencode-kit/host.json": '\ufeff{ "role": "b", // here\r\n}' })
  expect([await role(), await role("--role", "c")]).toEqual(["b", "c"])
  expect(await profile("--role", "../x")).toMatchObject({ code: 2, stderr: expect.stringContaining("plain, a, b, c") })
})

test.each([
  [{ "opencode.jsonc": '// mine\n{"model": "a/a"}' }, "opencode.jsonc"],
  [{ "opencode.jsonc": { $schema }, "opencode.json": { model: "a/a" } }, "opencode.json"],
  [{ "opencode.jsonc": { model: "a/a" }, "opencode.json": { share: "auto" } }, "opencode.jsonc"],
])("writes the config file that is in use %#", async (live, name) => {
  const { profile, config, text } = machine({ "opencode.base.json": { model: "b/b" } }, live)
  const before = tree(config)
  await profile("apply")
  expect(JSON.parse(text(name)).model).toBe("b/b")
  expect({ ...tree(config), [name]: "" }).toEqual({ ...before, [name]: "" })
})

test("a config that differs only in comments keeps them", async () => {
  const live = `// mine\n{ "$schema": "${$schema}" }`
  const { profile, config } = machine({}, { "opencode.json": live })
  await profile("apply")
  expect(tree(join(config, "opencode.json"))).toBe(`600 ${live}`)
})

async function expectRefusal({ home, run }, args, message) {
  const before = tree(home)
  expect(await run(["apply", ...args])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) })
  expect(tree(home)).toEqual(before)
}

test("only --force drops what the live config has", async () => {
  const here = machine({ "AGENTS.md": "x" }, { "opencode.json": { permission: { bash: "deny" } } })
  await expectRefusal(here, ["--from", here.from], 'the deny rule for shell "*"')
  expect((await here.profile("apply", "--force")).code).toBe(0)
  expect(JSON.parse(here.text())).toEqual({ $schema })
})

test.each([
  ["opencode.json:2: Invalid JSON", {}, { "opencode.json": '{\n"a" 1}' }],
  ["overlays/plain.json:1: Invalid JSON", { "overlays/plain.json": "{," }, {}],
  [
    'the denny rule for shell "*" in the config is invalid',
    { "opencode.base.json": { permission: { bash: "denny" } } },
    {},
  ],
])("refuses even with --force: %s", async (message, files, live) => {
  const here = machine({ "AGENTS.md": "x", ...files }, live)
  await expectRefusal(here, ["--from", here.from, "--force"], message)
})

test("refuses a config that is a link, and a ledger from a newer version", async () => {
  const here = machine({}, { "dotfiles.json": {} })
  symlinkSync("dotfiles.json", join(here.config, "opencode.json"))
  await expectRefusal(here, ["--from", here.from], "The config is a link")
  rmSync(join(here.config, "opencode.json"))
  await here.profile("apply")
  writeFileSync(filesBelow(here.home, "**/ledger.json")[0], '{"version": 2}')
  await expectRefusal(here, ["--from", here.from], "A newer opencode-kit")
})

test("refuses a Git worktree until it is locked", async () => {
  const here = machine({ "AGENTS.md": "x" })
  const worktree = join(temporaryFolder(), "w")
  for (const args of [["init"], ["add", "."], ["commit", "-m", "a"], ["worktree", "add", worktree]]) here.git(...args)
  await expectRefusal(here, ["--from", worktree, "--force"], "temporary Git worktree")
  here.git("worktree", "lock", worktree)
  expect((await here.run(["apply"], worktree)).code).toBe(0)
})

test("files and links that are not ours survive apply and unlink", async () => {
  const files = { "AGENTS.md": "new", "cli.json": "{}", "agents/a.md": "a", "commands/c.md": "c", "plugins/p.js": "" }
  const { profile, config, from } = machine(
    { ...files, "skills/s/SKILL.md": "s" },
    { "AGENTS.md": "mine", agents: "a file" },
  )
  symlinkSync("/nowhere", join(config, "cli.json"))
  symlinkSync("/nowhere", join(config, "skills"))
  const before = tree(config)
  const { code, stderr } = await profile("apply", "--force")
  expect([code, stderr.match(/Skipped/g).length]).toEqual([0, 4])
  expect((await profile()).code).toBe(1)
  rmSync(join(config, "commands/c.md"))
  symlinkSync(join(from, "AGENTS.md"), join(config, "commands/c.md"))
  expect((await profile("unlink")).stdout).toContain("Removed 1 link.")
  expect(tree(config)).toEqual({
    ...before,
    commands: { "c.md": `-> ${from}/AGENTS.md` },
    "opencode.json": expect.any(String),
  })
})

test("links follow a profile that moves or loses a skill", async () => {
  const { profile, run, config, from } = machine({ "skills/a/SKILL.md": "a", "skills/b/SKILL.md": "b" })
  await profile("apply")
  const moved = join(temporaryFolder(), "moved")
  renameSync(from, moved)
  rmSync(join(moved, "skills/b"), { recursive: true })
  await run(["apply", "--from", moved])
  expect(tree(join(config, "skills"))).toEqual({ a: `-> ${moved}/skills/a` })
})

test("restore saves even a broken live config, and a second restore brings that back", async () => {
  const { profile, config } = machine(
    { "opencode.base.json": { model: "b/b" } },
    { "opencode.json": '{"model": "a/a"}' },
  )
  const file = join(config, "opencode.json")
  chmodSync(file, 0o664)
  expect(await profile("restore")).toMatchObject({ code: 1, stderr: expect.stringContaining("no earlier config") })
  await profile("apply")
  const broken = Buffer.from([0x7b, 0xff])
  writeFileSync(file, broken)
  await profile("restore", "--dry-run")
  await profile("restore")
  expect(tree(file)).toBe('664 {"model": "a/a"}')
  await profile("restore")
  expect(readFileSync(file)).toEqual(broken)
})

test("a profile saved on Windows, in other letter cases, applies like a clean one", async () => {
  const { profile, config, from, text } = machine({
    "Overlays/Work.JSONC": '\ufeff{\r\n  // ours\r\n  "model": "a/b",\r\n}\r\n',
    "agents.md": "x",
    "Skills/a/SKILL.md": "a",
    "Skills/README.md": "not a skill",
    "plugins/.DS_Store": "",
  })
  await profile("apply", "--role", "work")
  expect(JSON.parse(text()).model).toBe("a/b")
  expect(tree(config)).toEqual({
    "AGENTS.md": `-> ${from}/agents.md`,
    skills: { a: `-> ${from}/Skills/a` },
    "opencode.json": expect.any(String),
  })
})

test("warns of a plugin's missing import and of a script that cannot run", async () => {
  const imports = [
    'type { A } from "types"',
    'fs from "fs"',
    'b from "./b.js"',
    'c from "there"',
    '{\n tool } from "@a/gone/sub"',
  ]
  const { profile } = machine({
    "plugins/a.ts": imports.map((rest) => `import ${rest}\n`).join(""),
    "node_modules/there/index.js": "",
    "scripts/tool": "echo",
  })
  expect((await profile("apply")).stderr.trim().split("\n")).toEqual([
    expect.stringContaining("looks for @a/gone in the profile"),
    expect.stringContaining("scripts/tool: This script is not executable"),
  ])
})
