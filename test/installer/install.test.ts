import { expect, test } from "bun:test"
import { appendFileSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { built, exec, isolatedEnv, kit, temporaryFolder, write } from "../support/sandbox.ts"

function machine(files = {}, moreEnv = {}) {
  const [dir, env] = [write(temporaryFolder(), files), { ...isolatedEnv(), ...moreEnv }]
  const plugin = join(dir, ".opencode/plugins/copilot-adapter.js")
  return { dir, env, plugin, run: (...args) => kit(args, { cwd: dir, env }) }
}

const tree = (folder) => [...new Bun.Glob("**").scanSync({ cwd: folder, dot: true })].sort()
const sealed = (body) => `${body}// sha256:${new Bun.CryptoHasher("sha256").update(body).digest("hex")}\n`
const ofVersion = (version) =>
  sealed(`// @bun\n/*! opencode-kit copilot-adapter.js ${version} | MIT licence */\nexport default {}\n`)
const PLUGIN = ".opencode/plugins/copilot-adapter.js"

test("install copies the one file, and repeating it changes nothing", async () => {
  const { dir, plugin, run } = machine({ "package.json": "not json" })
  expect(await run("install", "copilot-adapter", "--dry-run")).toMatchObject({
    code: 0,
    stdout: `would install  ${plugin}\n`,
  })
  expect(tree(dir)).toEqual(["package.json"])
  await run("install", "copilot-adapter")
  expect(tree(dir)).toEqual([PLUGIN, "package.json"])
  expect(readFileSync(plugin)).toEqual(readFileSync(built("copilot-adapter")))
  const { ino, mtimeMs } = statSync(plugin)
  expect(await run("install", "copilot-adapter")).toMatchObject({
    code: 0,
    stdout: `up to date  ${plugin}\n`,
    stderr: "",
  })
  expect(statSync(plugin)).toMatchObject({ ino, mtimeMs })
})

test("install upgrades its own older copy, whatever Git did to its line ends, but keeps a newer one", async () => {
  const older = machine({ [PLUGIN]: ofVersion("0.0.9").replaceAll("\n", "\r\n") })
  expect((await older.run("install", "copilot-adapter")).stdout).toStartWith("upgraded")
  const newer = machine({ [PLUGIN]: ofVersion("10.0.0") })
  expect(await newer.run("install", "copilot-adapter")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("newer"),
  })
})

test.each(["install", "uninstall"])(
  "%s touches an edited or foreign file only with --force, after a backup",
  async (verb) => {
    for (const content of [`${ofVersion("0.0.9")}// mine\n`, "// someone else's\n"]) {
      const { plugin, run } = machine({ [PLUGIN]: content })
      expect(await run(verb, "copilot-adapter")).toMatchObject({ code: 1, stderr: expect.stringContaining("--force") })
      expect(readFileSync(plugin, "utf8")).toBe(content)
      const { stdout } = await run(verb, "copilot-adapter", "--force")
      expect(readFileSync(/backup: (.*)\)/.exec(stdout)[1], "utf8")).toBe(content)
      expect(existsSync(plugin)).toBe(verb === "install")
    }
  },
)

test("a link is never written through", async () => {
  const { dir, plugin, run } = machine({ ".opencode/plugins/other.js": "", "mine.js": "mine" })
  symlinkSync(join(dir, "mine.js"), plugin)
  expect((await run("install", "copilot-adapter")).code).toBe(1)
  await run("install", "copilot-adapter", "--force")
  expect([lstatSync(plugin).isFile(), readFileSync(join(dir, "mine.js"), "utf8")]).toEqual([true, "mine"])
})

test("--all --global installs everything where the environment says, and uninstall takes it all away", async () => {
  const config = temporaryFolder()
  const { env, dir, run } = machine({}, { OPENCODE_CONFIG_DIR: config })
  expect((await run("install", "--all", "--global")).stderr).toContain(".local/bin is not on PATH")
  expect(readdirSync(join(config, "plugins"))).toHaveLength(4)
  expect(readdirSync(join(config, "skills"))).toHaveLength(6)
  for (const command of ["tailshare", "opencode-mcp-bridge"]) {
    expect((await exec(join(env.HOME, ".local/bin", command), ["--help"], { cwd: dir, env })).stdout).toContain(command)
  }
  appendFileSync(join(config, "skills/pdf/SKILL.md"), "My own step\n")
  expect((await run("uninstall", "--all", "--global")).code).toBe(1)
  expect([tree(config), tree(env.HOME), tree(dir)]).toEqual([["skills/pdf/SKILL.md"], [], []])
})

test.each([
  [["install"], "Name what to install"],
  [["install", "copilot-adaptor"], 'Did you mean "copilot-adapter"?'],
  [["instal"], 'Did you mean "install"?'],
  [["install", "--all", "--gloabl"], 'Did you mean "--global"?'],
  [["install", "--all", "--global", "--dir", "."], "either"],
])("%j is a usage error", async (args, advice) => {
  const { dir, run } = machine()
  expect(await run(...args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(advice) })
  expect(tree(dir)).toEqual([])
})

test("every command's help has examples", async () => {
  const { run } = machine()
  for (const command of ["", "install", "uninstall", "doctor", "trust", "remote", "guard", "profile", "bridge"]) {
    expect((await run(...[command, "--help"].filter(Boolean))).stdout).toMatch(/Examples:\n\s+.*opencode-kit/)
  }
})
