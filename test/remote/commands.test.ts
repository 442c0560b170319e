import { expect, test } from "bun:test"
import { existsSync, lstatSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { built, kit, write } from "../support/sandbox.ts"
import { gitServer } from "./git-server.ts"
import { CONFIG, document, LOCK, machine, skills } from "./machine.ts"

const server = await gitServer()

test("add starts a config, and leaves none if the source fails", async () => {
  const { url } = server.repository("first", { ...skills({ a: "one", b: "two" }), "plugin/p.js": "" })
  const { remote, read, dir } = machine()
  expect(await remote("add", `${url}x`)).toMatchObject({ code: 1, stderr: expect.stringContaining("not found") })
  expect(existsSync(join(dir, CONFIG))).toBe(false)
  const added = await remote("add", url, "--ref", "main", "--skills", "a,{c,d}*")
  expect(added).toMatchObject({ code: 0, stdout: expect.stringContaining("1 skill\n") })
  expect(added.stderr).toContain("has plugins, which are not loaded: p")
  expect(added.stderr).toContain('has no skills named "{c,d}*"')
  expect(JSON.parse(read(CONFIG))).toEqual({
    repositories: [{ url, ref: "main", skills: { include: ["a", "{c,d}*"] } }],
  })
  expect((await remote("add", `${url}#main`)).stderr).toContain("is already in")
  expect((await remote("list", "first")).stdout).toContain("\n  skill  a\n")
  expect(await remote("remove", "frist")).toMatchObject({ code: 2, stderr: expect.stringContaining('"frist"') })
})

test("add and remove keep the config's comments, line ends and link, and the lock in step", async () => {
  const [one, two] = ["one", "two"].map((name) => server.repository(name, skills({ [name]: name })))
  const text = `\ufeff{\r\n\t// Top\r\n\t"repositories": [\r\n\t\t// Ours\r\n\t\t{ "url": "${one.url}" } // Beside\r\n\t]\r\n}\r\n`
  const { remote, read, dir } = machine(text)
  renameSync(join(dir, CONFIG), join(dir, "real.json"))
  symlinkSync("../real.json", join(dir, CONFIG))
  const locked = () => JSON.parse(read(LOCK)).repositories
  await remote("lock")
  await remote("add", two.url)
  expect(locked()).toEqual([one, two].map(({ url, first }) => ({ url, commit: first })))
  await remote("remove", "one")
  expect(locked()).toEqual([{ url: two.url, commit: two.first }])
  expect(read(CONFIG)).toMatch(/^\ufeff\{\r\n\t\/\/ Top\r\n[\s\S]*\/\/ Ours[\s\S]*\/\/ Beside/)
  expect(read(CONFIG)).not.toMatch(/[^\r]\n|\/one/)
  expect(lstatSync(join(dir, CONFIG)).isSymbolicLink()).toBe(true)
})

test("add leaves a config that is not UTF-8 as it is", async () => {
  const { url } = server.repository("latin", skills({ a: "one" }))
  const { remote, dir } = machine([])
  const bytes = Buffer.from('{ "repositories": [] } // café', "latin1")
  writeFileSync(join(dir, CONFIG), bytes)
  expect(await remote("add", url)).toMatchObject({ code: 1, stderr: expect.stringContaining("not UTF-8") })
  expect(readFileSync(join(dir, CONFIG))).toEqual(bytes)
})

test("a lock gives every machine the same commit until update", async () => {
  const team = server.repository("locked", skills({ a: "one" }))
  const first = machine([{ url: team.url }])
  expect((await first.remote("sync", "--frozen")).code).toBe(1)
  await first.remote("lock")
  const next = team.commit(skills({ a: "two" }))

  const second = machine({ sync: "blocking", repositories: [{ url: team.url }] })
  write(second.dir, { [LOCK]: first.read(LOCK) })
  expect((await second.start()).skills).toEqual({ a: "one" })
  expect((await second.remote("sync", "--frozen")).code).toBe(0)
  expect(await second.json("outdated")).toEqual({
    code: 1,
    sources: [{ url: team.url, current: team.first, latest: next }],
  })

  second.configure([{ url: team.url, ref: "main" }])
  expect(await second.remote("sync", "--frozen")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not locked"),
  })
  expect(second.read(LOCK)).toBe(first.read(LOCK))

  expect((await first.remote("update")).code).toBe(0)
  expect([(await first.start()).skills, first.read(LOCK)]).toEqual([{ a: "two" }, expect.stringContaining(next)])
})

test.each([
  ["newer", '{ "version": 2 }', "A newer opencode-kit"],
  ["in conflict", "<<<<<<< HEAD", "Invalid JSON"],
])("a lock that is %s is never overwritten, and holds the sources still", async (name, text, message) => {
  const team = server.repository(name.replace(" ", "-"), skills({ a: "one" }))
  const { remote, dir, read, start } = machine({ sync: "blocking", repositories: [{ url: team.url }] })
  await remote("lock")
  team.commit(skills({ a: "two" }))
  write(dir, { [LOCK]: text })
  for (const command of ["sync", "lock", "update"]) {
    expect(await remote(command)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) })
  }
  expect([await start(), read(LOCK)]).toEqual([
    { skills: { a: "one" }, notices: expect.stringContaining(message) },
    text,
  ])
})

test("diff marks code, widened tools and invisible Unicode, and changes nothing", async () => {
  const agent = (tools) => document({ description: "Reviews", tools }, "Review")
  const team = server.repository("diff", {
    ...skills({ same: "one", gone: "one", hidden: "one", emoji: "one", scripted: "one", filtered: "one" }),
    "agents/wider.md": agent("Read"),
    "agents/narrower.md": agent("Read, Bash"),
    "plugin/p.ts": 'import "../lib/helper.ts"',
    "lib/helper.ts": "1",
  })
  const { remote, json, start } = machine([{ url: team.url, plugins: "*", skills: { exclude: ["filtered"] } }])
  await remote("sync")
  expect(await remote("diff")).toMatchObject({ code: 0, stdout: "Every source is up to date.\n" })
  team.commit({
    ...skills({ hidden: "one\u{e0041}\u202e", emoji: "⚠️ 👩‍💻", filtered: "two" }),
    "skills/gone": null,
    "skills/scripted/run.py": "print(1)",
    "agents/wider.md": agent("Read, Bash"),
    "agents/narrower.md": agent("Read"),
    "commands/status.md": "!`git status`",
    "lib/helper.ts": "2",
  })
  const { code, stdout } = await remote("diff", "--patch")
  const rows = stdout.split("\n").filter((line) => /^ {2}(added|removed|changed)/.test(line))
  expect(rows.map((row) => row.trim().replace(/ +/g, " ")).sort()).toEqual([
    "added command status [code]",
    "changed agent narrower",
    "changed agent wider [wider tools: shell]",
    "changed file lib/helper.ts [code]",
    "changed skill emoji",
    "changed skill hidden [invisible: U+E0041 U+202E]",
    "changed skill scripted [code]",
    "removed skill gone",
  ])
  expect([code, stdout]).toEqual([1, expect.stringContaining("+one\\u{e0041}\\u{202e}")])
  expect((await json("list")).sources[0].commit).toBe(team.first)
  expect((await start()).skills.gone).toBe("one")
})

test("prune spares what is locked, configured or in use", async () => {
  const team = server.repository("pruned", skills({ a: "locked" }))
  const locked = machine([{ url: team.url }])
  const free = machine([{ url: team.url }], locked.home)
  const advance = async (a) => {
    const commit = team.commit(skills({ a }))
    await free.remote("sync")
    return commit
  }
  await locked.remote("lock")
  const inUse = await advance("in use")
  const script = `const { default: plugin } = await import(${JSON.stringify(built("remote-sync"))})
    await plugin.server({ directory: process.cwd(), client: {} })
    console.log()
    await Bun.stdin.text()`
  const running = Bun.spawn([process.execPath, "-e", script], { cwd: free.dir, env: free.env, stdin: "pipe" })
  await running.stdout.getReader().read()
  const unused = await advance("unused")
  const latest = await advance("latest")
  expect((await free.json("prune")).removed).toEqual([unused])
  running.stdin.end()
  await running.exited
  expect((await free.json("prune")).removed).toEqual([inUse])
  expect(free.cached("snapshots").sort()).toEqual([team.first, latest].sort())
})

test("doctor shows sources, overruled allows and the old tool's leftovers, offline", async () => {
  const own = await gitServer()
  const agent = document({ description: "Ships", permission: "{ bash: allow }" }, "Ship")
  const { url } = own.repository("team", { ...skills({ a: "one" }), "agent/ship.md": agent })
  const { remote, dir, home, env } = machine([{ url, commands: { include: ["__none__"] }, skills: ["a", "typo"] }])
  await remote("sync")
  own.stop()
  write(dir, { "opencode.json": { permission: { bash: "ask" } } })
  write(home, { ".config/opencode/skill/_plugins/x/y": "", ".config/opencode/plugin/_remote_team_p.ts": "" })
  await kit(["install", "remote-sync"], { cwd: dir, env })
  const { stdout } = await kit(["doctor", "--json"], { cwd: dir, env })
  for (const text of ["shell (ask)", "skill/_plugins", "_remote_team_p.ts", "typo", url]) expect(stdout).toContain(text)
  expect(stdout).not.toContain("__none__")
})
