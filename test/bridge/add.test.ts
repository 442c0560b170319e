import { expect, test } from "bun:test"
import { chmodSync, existsSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { parseJsonc } from "@opencode-kit/core"
import { isolatedEnv, kit, temporaryFolder, write } from "../support/sandbox.ts"

function machine(files = {}) {
  const home = temporaryFolder()
  const folder = write(join(home, ".config/opencode"), files)
  const text = (name = "opencode.json") => readFileSync(join(folder, name), "utf8")
  return {
    home,
    folder,
    text,
    config: (name?): any => parseJsonc(text(name).trim(), "config"),
    add: (...args) => kit(["bridge", "add", ...args], { cwd: home, env: isolatedEnv(home) }),
  }
}

test("writes a new config, and a second run changes nothing", async () => {
  const { add, config, text } = machine()
  const first = await add("me@mac", "--read-only")
  expect([first.code, first.stderr]).toEqual([0, expect.stringContaining("login --read-only")])
  const { type, command } = config().mcp.beeper
  expect([type, ...command.slice(0, 4)]).toEqual(["local", "ssh", "-T", "-o", "BatchMode=yes"])
  expect(command.slice(-3)).toEqual(["--", "me@mac", expect.stringMatching(/ opencode-mcp-bridge --read-only$/)])
  const before = text()
  expect([(await add("me@mac", "--read-only")).stdout, text()]).toEqual([expect.stringContaining("already"), before])
})

test("keeps comments, line ends, the BOM, the mode and a symlink", async () => {
  const lines = [
    "\uFEFF// mine",
    "{",
    '\t"mcp": {',
    '\t\t"a": { "type": "local", "command": ["a"] } // why a',
    "\t},",
    "}",
    "",
  ]
  const { add, config, folder, text } = machine({ "real.jsonc": lines.join("\r\n") })
  chmodSync(join(folder, "real.jsonc"), 0o660)
  symlinkSync("real.jsonc", join(folder, "opencode.jsonc"))
  expect((await add("mac")).code).toBe(0)
  expect(Object.keys(config("real.jsonc").mcp).sort()).toEqual(["a", "beeper"])
  expect(text("real.jsonc")).toMatch(/^\uFEFF\/\/ mine\r\n.*\/\/ why a/s)
  expect(text("real.jsonc")).not.toMatch(/[^\r]\n/)
  expect(lstatSync(join(folder, "opencode.jsonc")).isSymbolicLink()).toBe(true)
  expect(statSync(join(folder, "real.jsonc")).mode & 0o777).toBe(0o660)
})

test.each(["", "// nothing yet"])("a config that holds only %j gains the entry", async (content) => {
  const { add, config, text } = machine({ "opencode.json": content })
  await add("mac")
  expect([config().mcp.beeper.type, text()]).toEqual(["local", expect.stringContaining(content)])
})

test("follows a config that uses mcp.servers, and --project stays in the folder", async () => {
  const { add, config, home } = machine({ "opencode.json": { mcp: { servers: {} } } })
  await add("mac", "--name", "chats")
  await add("mac", "--project")
  expect(config()).toEqual({ mcp: { servers: { chats: expect.anything() } } })
  expect(Object.keys(JSON.parse(readFileSync(join(home, "opencode.json"), "utf8")).mcp)).toEqual(["beeper"])
})

test("a server of the same name, in either file, is replaced only with --force, and keeps its settings", async () => {
  const beeper = { type: "local", command: ["old"], timeout: 9000 }
  const { add, config } = machine({ "opencode.json": { mcp: { beeper } }, "opencode.jsonc": { model: "a/b" } })
  expect(await add("mac")).toMatchObject({ code: 1, stderr: expect.stringContaining("--force") })
  expect(config().mcp.beeper).toEqual(beeper)
  await add("mac", "--force")
  expect(config().mcp.beeper).toEqual({ ...beeper, command: expect.arrayContaining(["mac"]) })
  expect(config("opencode.jsonc")).toEqual({ model: "a/b" })
})

test.each([
  ['{ "mcp": ', "Invalid JSON"],
  ['{ "mcp": {}, "mcp": {} }', "twice"],
  ['{ "mcp": [] }', "not an object"],
  [Buffer.from("{} // café", "latin1"), "not UTF-8"],
])("a config that cannot be edited safely is left alone: %#", async (content, cause) => {
  const { add, folder } = machine({ "opencode.json": content })
  expect(await add("mac")).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) })
  expect(readFileSync(join(folder, "opencode.json"))).toEqual(Buffer.from(content))
})

test("bad usage writes nothing", async () => {
  const { add, folder } = machine()
  for (const args of [
    ["--", "-oProxyCommand=x"],
    ["mac", "--name", "servers"],
    ["mac", "--url", "http://localhost/?{env:A}"],
  ]) {
    expect((await add(...args)).code).toBe(2)
  }
  expect(existsSync(folder)).toBe(false)
})
