import { expect, test } from "bun:test"
import { existsSync, readdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { markdown } from "../support/files.ts"
import { hosts } from "../support/host.ts"
import { gitProject, isolatedEnv, kit, write } from "../support/sandbox.ts"

const files = {
  ".github/copilot-instructions.md": "Short.",
  ".github/instructions/long.instructions.md": "Long. ".repeat(100),
  ".github/agents/fine.agent.md": markdown("target: vscode\nmodel: No Such Model"),
  ".github/agents/mine.agent.md": "Imported",
  ".github/agents/bad.agent.md": markdown("name: Bad\ntools: [read"),
  ".github/hooks/h.json": { hooks: { sessionStart: [{ bash: "touch ran" }] } },
  ".opencode/agents/mine.md": "Own",
  ".opencode/plugins/opencopilot.ts": "",
}

async function project() {
  const [dir, env] = [gitProject(files), isolatedEnv()]
  env.PATH = `${dirname(hosts[1].bin)}:${env.PATH}`
  const run = (...args) => kit([...args, "--dir", dir], { cwd: env.HOME, env })
  await run("install", "copilot-adapter")
  return { dir, env, run }
}

test("doctor reports the version, what loads, prompt bytes and every problem", async () => {
  const { dir, run } = await project()
  const { code, stdout } = await run("doctor", "--json")
  const report = JSON.parse(stdout)
  expect([code, report.opencode]).toEqual([1, expect.stringMatching(/^2\.\d+\.\d+/)])
  const { installations, items } = report.plugins.find(({ name }) => name === "copilot-adapter")
  expect(installations).toMatchObject([{ standing: "current" }])
  expect(items.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    "instruction copilot-instructions",
    "instruction long",
    "agent fine",
    "hook (off) sessionStart",
  ])
  expect(report.promptBytes[0]).toMatchObject({ source: join(dir, ".github/instructions/long.instructions.md") })
  expect(report.problems.filter(({ severity }) => severity === "error")).toMatchObject([
    { file: join(dir, ".github/agents/bad.agent.md"), line: 3 },
  ])
  for (const cause of [
    '"target"',
    "No Such Model",
    `${dir}/.opencode/agents/mine.md wins`,
    "until you trust",
    "opencopilot",
  ]) {
    expect(report.problems.map(({ message }) => message).join("\n")).toContain(cause)
  }
  const text = (await run("doctor")).stdout
  expect(text).toMatch(/copilot-adapter +current[\s\S]*Added to every prompt[\s\S]*bad\.agent\.md:3: .*\n +Correct/)
  expect(existsSync(join(dir, "ran"))).toBe(false)
})

test("trust shows what would run, needs a yes, and keeps a newer record", async () => {
  const { dir, env, run } = await project()
  expect(await run("trust")).toMatchObject({ code: 2, stdout: expect.stringContaining("runs touch ran") })
  expect((await run("doctor")).stdout).toContain("until you trust")
  await run("trust", "--yes")
  expect((await run("doctor")).stdout).not.toContain("trust")
  write(dir, { ".github/hooks/h.json": { hooks: { sessionStart: [{ bash: "touch other" }] } } })
  expect((await run("doctor")).stdout).toContain("Changed since you trusted")

  const records = join(env.HOME, ".local/state/opencode-kit/trust")
  write(records, { [readdirSync(records)[0]]: { version: 2 } })
  expect(await run("trust", "--yes")).toMatchObject({ code: 1, stderr: expect.stringContaining("newer opencode-kit") })
})
