// How the hosts load and treat plugins. Their traps about agents and skills are met in ../copilot.
import { beforeAll, describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { count, markdown } from "../support/files.ts"
import { hosts, pluginFiles } from "../support/host.ts"
import { built, exec, isolatedEnv, repository, temporaryFolder, write } from "../support/sandbox.ts"

/** Builds a plugin on core, as the kit's own are built. */
async function build(entry) {
  const output = join(temporaryFolder(), "plugin.js")
  const { stderr } = await exec(process.execPath, ["scripts/bundle.ts", entry, output], {
    cwd: repository,
    env: isolatedEnv(),
  })
  expect(stderr).toBe("")
  return readFileSync(output)
}

const logOf = (home, name) => readFileSync(join(home, `.local/state/opencode-kit/logs/${name}.log`), "utf8")
let faulty
let example
beforeAll(async () => {
  faulty = await build("test/core/faulty-plugin.ts")
  example = await build("examples/plugin/src/no-force-push.ts")
})

describe.each(hosts)("$name", (host) => {
  const { call } = host

  test("a plugin whose set-up and every handler throw harms nothing, and is logged", async () => {
    const project = await host.open({ files: { ".opencode/plugins/faulty.js": faulty } })
    const turn = await project.prompt("go", [call.shell("echo fine")])
    expect(turn.results[0]).toContain("fine")
    for (const step of ["set-up", "system", "prompt", "beforeTool", "afterTool"]) {
      expect(logOf(project.home, "faulty")).toContain(`${project.dir}: ${step} failed: on purpose`)
    }
  })

  test("the manual's example works", async () => {
    const project = await host.open({ files: { ".opencode/plugins/no-force-push.js": example } })
    const turn = await project.prompt("go", [call.shell("git push --force"), call.shell("echo fine")])
    expect(turn.first.system).toContain("Never force-push")
    expect(turn.results).toEqual([expect.stringContaining("Open a pull request"), expect.stringContaining("fine")])
    const source = readFileSync(join(repository, "examples/plugin/src/no-force-push.ts"), "utf8")
    expect(readFileSync(join(repository, "docs/architecture.md"), "utf8")).toContain(source)
  })

  test("one server keeps its projects apart", async () => {
    const open = (name) =>
      host.open({
        plugins: ["copilot-adapter"],
        files: { ".github/copilot-instructions.md": `${name}-RULE`, [`.github/agents/${name}.md`]: "Agent" },
      })
    const [one, two] = [await open("ONE"), await open("TWO")]
    for (const [project, name] of [
      [one, "ONE"],
      [two, "TWO"],
      [one, "ONE"],
    ]) {
      expect((await project.prompt("hello")).first.system.match(/\w+-RULE/g)).toEqual([`${name}-RULE`])
      expect((await project.agents()).map(({ id }) => id).filter((id) => /ONE|TWO/.test(id))).toEqual([name])
    }
    await one.close()
    expect((await one.prompt("hello")).first.system).toContain("ONE-RULE")
  })

  test("installed globally, in the project and as a package, a plugin acts once and prints nothing", async () => {
    const home = write(temporaryFolder(), pluginFiles(["copilot-adapter"], ".config/opencode/plugins"))
    const files = {
      ".github/instructions/a.instructions.md": markdown("applyTo: '*.txt'", "SCOPED"),
      ".github/copilot-instructions.md": "MAIN-RULE",
      "a.txt": "a",
    }
    const config = { plugin: [join(built("copilot-adapter"), "../..")] }
    const run = await host.run({ home, plugins: ["copilot-adapter"], files, config, steps: [call.read("a.txt")] })
    expect([count(run.last.all, "MAIN-RULE"), count(run.last.all, "SCOPED")]).toEqual([1, 1])
    expect(logOf(home, "copilot-adapter")).toMatch(
      /^\S+ \S+ Loaded 2 instructions, 0 agents, 0 skills, 0 prompts, 0 hooks, 0 MCP servers\n$/,
    )
    expect(run.stdout.trim()).toBe("done")
    expect(run.stderr).not.toMatch(/copilot|Loaded/)
  })

  test("the off switch turns a plugin off", async () => {
    const files = { ".github/copilot-instructions.md": "MAIN-RULE" }
    const run = await host.run({ plugins: ["copilot-adapter"], files, env: { COPILOT_ADAPTER_OFF: "1" } })
    expect(run.first.system).not.toContain("MAIN-RULE")
  })
})
