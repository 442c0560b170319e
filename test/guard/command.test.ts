import { describe, expect, test } from "bun:test"
import { readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { hosts } from "../support/host.ts"
import { gitProject, isolatedEnv, kit, temporaryFolder, until } from "../support/sandbox.ts"
import { SECRET, sharedProject } from "./project.ts"

const NO_OPENCODE = ["--opencode", "no-such-opencode"]

describe.each(hosts)("$name", (host) => {
  const { shell, names } = host.call
  const guard = (project, args, env = {}) =>
    kit(["guard", ...args], { cwd: project.dir, env: { ...project.env, ...env } })

  test("guard log shows refusals, and nothing from their command lines but the program", async () => {
    const project = await sharedProject(host, true)
    const steps = [shell(`TOKEN=${SECRET} true`), shell(`touch --token ${SECRET}`)]
    await project.prompt("go", steps, { agent: "lister", allowAll: true })
    const rule = `${names.shell} "*": deny`
    const [first, second] = JSON.parse((await guard(project, ["log", "-n", "2", "--json"])).stdout)
    expect(first.target).toBeUndefined()
    expect(second).toMatchObject({ agent: "lister", target: "touch", rule, directory: project.dir })
    expect((await guard(project, ["log"])).stdout).toContain(`lister has ${rule}, from the agent's definition`)
    const log = join(project.home, ".local/state/opencode-kit/logs/hierarchy-guard-refusals.log")
    expect(readFileSync(log, "utf8")).not.toContain(SECRET)
  })

  test("guard explain asks the OpenCode on PATH", async () => {
    const project = await sharedProject(host, true)
    const bin = temporaryFolder()
    symlinkSync(host.bin, join(bin, "opencode"))
    const env = { ...isolatedEnv(), PATH: `${bin}:${project.env.PATH}` }
    const { stdout, stderr } = await guard(project, ["explain", "--json"], env)
    expect(stderr).toBe("")
    const agents = Object.fromEntries(JSON.parse(stdout).agents.map((one) => [one.agent, one]))
    expect(agents.careful.rules).toEqual(
      expect.arrayContaining([
        { action: "*", resource: "*", effect: "allow", origin: "OpenCode's defaults" },
        { action: names.shell, resource: "touch global-*", effect: "allow", origin: "the global rules" },
        { action: names.shell, resource: "touch *", effect: "deny", origin: "the agent's definition" },
      ]),
    )
    expect(agents.careful.delegates.map(({ agent }) => agent)).not.toContain("worker")
    const worker = agents.reader.delegates.find(({ agent }) => agent === "worker")
    expect(worker.inherits.map(({ action }) => action)).toEqual([names.shell, "disk_*", "stamp"])
    expect(worker.keeps).toEqual([{ action: "edit", resource: "*", effect: "allow" }])
  })

  test("without OpenCode, guard explain shows the agents of its last run", async () => {
    const project = await sharedProject(host, true)
    const explained = await until(async () => {
      const result = await guard(project, ["explain", "reader", ...NO_OPENCODE])
      return result.code === 0 && result
    })
    expect(explained.stderr).toContain("as of")
    expect(explained.stdout).toMatch(/^ +deny +edit +\* +the agent's definition$/m)
    expect(explained.stdout).toMatch(/^ +worker +inherits .*; keeps edit "\*": allow$/m)
    const mistyped = await guard(project, ["explain", "raeder", ...NO_OPENCODE])
    expect(mistyped).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "reader"?') })
  })
})

test("with nothing to show, the commands say so", async () => {
  const run = (...args) => kit(["guard", ...args], { cwd: gitProject(), env: isolatedEnv() })
  expect(await run("log")).toEqual({ code: 0, stdout: "", stderr: "Nothing has been refused.\n" })
  expect(await run("log", "--json")).toMatchObject({ code: 0, stdout: "[]\n" })
  expect(await run("log", "-n", "many")).toMatchObject({ code: 2 })
  expect(await run("explain", ...NO_OPENCODE)).toMatchObject({ code: 1, stderr: expect.stringContaining("--opencode") })
})
