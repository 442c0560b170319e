// The three ways to get the kit, each from outside the checkout.
import { beforeAll, describe, expect, test } from "bun:test"
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { publint } from "publint"
import { hosts } from "../support/host.ts"
import { built, exec, gitProject, isolatedEnv, repository, temporaryFolder, write } from "../support/sandbox.ts"

const PLUGINS = ["copilot-adapter", "remote-sync", "hierarchy-guard", "tailshare"]
const files = { ".github/copilot-instructions.md": "MAIN-RULE" }
const env = isolatedEnv()
let release

async function run(command, args, cwd, options = {}) {
  const result = await exec(command, args, { cwd, env, ...options })
  if (result.code !== 0) throw new Error(`${command} ${args.join(" ")}: ${result.stdout}${result.stderr}`)
  return result.stdout
}

async function makeRelease() {
  const folder = temporaryFolder()
  await run(process.execPath, ["scripts/release.ts", folder], repository)
  return folder
}

const tarballs = () => readdirSync(release).filter((name) => name.endsWith(".tgz"))
const tarball = (name) =>
  join(
    release,
    tarballs().find((file) => new RegExp(`^${name}-\\d`).test(file)),
  )

async function expectToWork(dir) {
  for (const host of hosts)
    expect((await (await host.open({ dir })).prompt("hello")).first.system).toContain("MAIN-RULE")
}

beforeAll(async () => {
  release = await makeRelease()
})

test("a release has the same bytes each time, and its checksums hold", async () => {
  const sums = readFileSync(join(release, "SHA256SUMS"), "utf8")
  expect(readFileSync(join(await makeRelease(), "SHA256SUMS"), "utf8")).toBe(sums)
  for (const [sum, name] of sums
    .trim()
    .split("\n")
    .map((line) => line.split("  "))) {
    expect(new Bun.CryptoHasher("sha256").update(readFileSync(join(release, name))).digest("hex")).toBe(sum)
  }
})

test("each single file has a banner, and no path of the machine that built it", () => {
  const singles = readdirSync(release).filter((name) => name.endsWith(".js"))
  expect(singles).toHaveLength(7)
  for (const text of singles.map((name) => readFileSync(join(release, name), "utf8"))) {
    expect(text.split("\n")[1]).toMatch(/^\/\*! opencode-kit \S+ \d+\.\d+\.\d+ \| MIT licence/)
    expect(text.includes(`${repository}/`)).toBe(false)
  }
})

test("no tarball has a dependency, and publint finds nothing", async () => {
  expect(tarballs()).toHaveLength(7)
  for (const name of tarballs()) {
    const bytes = await Bun.file(join(release, name)).arrayBuffer()
    const { messages, pkg } = await publint({ pack: { tarball: bytes }, level: "warning" })
    expect({ name, messages }).toEqual({ name, messages: [] })
    expect(Object.keys(pkg).filter((key) => /dependencies/i.test(key))).toEqual([])
  }
})

test.each([
  ["npx", () => ["-y", "-p", tarball("opencode-kit"), "opencode-kit"]],
  [process.execPath, () => ["x", "--bun", "-p", tarball("opencode-kit"), "opencode-kit"]],
])("the installer runs from its tarball through %s", async (runner, args) => {
  const dir = gitProject(files)
  await run(runner, [...args(), "install", "copilot-adapter"], dir, { env: { ...env, TMPDIR: temporaryFolder() } })
  await expectToWork(dir)
})

test("the installer runs from a Git URL, on a machine with no Bun", async () => {
  const source = gitProject()
  const tracked = (
    await run(
      "git",
      ["-c", "safe.directory=*", "ls-files", "-z", "--cached", "--others", "--exclude-standard"],
      repository,
    )
  ).split("\0")
  for (const file of tracked.filter((name) => name && existsSync(join(repository, name)))) {
    // npm would fetch every workspace's dependencies: here, 400 MB of OpenCode that the build does not need.
    if (file.startsWith("test/")) continue
    mkdirSync(dirname(join(source, file)), { recursive: true })
    cpSync(join(repository, file), join(source, file))
  }
  await run("git", ["add", "."], source)
  await run("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Test"], source)

  const dir = gitProject({ ...files, "package.json": { private: true } })
  await run("npm", ["install", "--no-audit", "--no-fund", `git+file://${source}`], dir, {
    env: await registryEnv(),
    timeout: 300_000,
  })
  await run(join(dir, "node_modules/.bin/opencode-kit"), ["install", "copilot-adapter"], dir)
  await expectToWork(dir)
}, 400_000)

/** The one test that needs the network gets this machine's registry settings, and still no real HOME. */
async function registryEnv() {
  const registry = (
    await exec("npm", ["config", "get", "registry", "--cache", temporaryFolder()], {
      cwd: temporaryFolder(),
      env: process.env,
    })
  ).stdout.trim()
  const network = Object.entries(process.env).filter(([name]) => /^NODE_EXTRA_CA_CERTS$|_proxy$/i.test(name))
  const bin = write(temporaryFolder(), { bun: "#!/bin/sh\nexit 127\n" })
  const { npm_config_offline: _, ...rest } = env
  return {
    ...rest,
    ...Object.fromEntries(network),
    npm_config_registry: registry,
    PATH: `${bin}:${env.PATH}`,
    TURBO_TELEMETRY_DISABLED: "1",
  }
}

describe.each(hosts)("$name", (host) => {
  test("each plugin loads as a package that the config names", async () => {
    const prefix = write(temporaryFolder(), { "package.json": { private: true } })
    await run("npm", ["install", "--no-audit", ...PLUGINS.map((name) => tarball(`opencode-kit-${name}`))], prefix)
    const plugin = PLUGINS.map((name) => join(prefix, "node_modules/@opencode-kit", name))
    const team = write(temporaryFolder(), { "manifest.json": { instructions: ["rule.md"] }, "rule.md": "TEAM-RULE" })
    const remote = { ".opencode/remote-config.json": { repositories: [{ url: `file://${team}` }] } }
    const project = await host.open({
      files: { ...files, ...remote },
      config: { plugin, agent: { careful: { permission: { bash: "deny" } } } },
    })
    const { first } = await project.prompt("go", [host.call.shell("touch escaped")], {
      agent: "careful",
      allowAll: true,
    })
    expect(first.system).toContain("MAIN-RULE")
    expect(first.system).toContain("TEAM-RULE")
    expect(existsSync(join(project.dir, "escaped"))).toBe(false)
  })

  test("a file copied from the release loads", async () => {
    const copy = readFileSync(join(release, "copilot-adapter.js"))
    expect(copy).toEqual(readFileSync(built("copilot-adapter")))
    const project = await host.open({ files: { ...files, ".opencode/plugins/copilot-adapter.js": copy } })
    expect((await project.prompt("hello")).first.system).toContain("MAIN-RULE")
  })
})
