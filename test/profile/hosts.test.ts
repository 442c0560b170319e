import { describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { hosts } from "../support/host.ts"
import { machine, skill } from "./machine.ts"

const plugin = (mark) => `export default {
  id: "${mark}",
  server: async () => ({ "experimental.chat.system.transform": async (_input, output) => { output.system[0] += " ${mark}" } }),
  setup: async (context) => { await context.session?.hook("context", (event) => { event.system.push({ type: "text", text: "${mark}" }) }) },
}`

describe.each(hosts)("$name", (host) => {
  test("starts on an applied profile and uses it, which causes no drift", async () => {
    const { profile, home } = machine({
      "opencode.base.json":
        '{ "permission": { "bash": { "*": "deny", "echo *": "allow" } }, "subagent_depth": {env:DEPTH} }',
      "overlays/work.json": { permission: { bash: { "echo no*": "deny" } } },
      "AGENTS.md": "RULES-OF-THE-PROFILE",
      "skills/greeting/SKILL.md": skill("greeting"),
      "agents/reviewer.md": "---\ndescription: Reviews\n---\nReview.",
      "commands/ship.md": "---\ndescription: Ships\n---\nShip.",
      "plugins/file.js": plugin("FILE-PLUGIN"),
      "plugins/folder/index.js": plugin("FOLDER-PLUGIN"),
    })
    expect((await profile("apply", "--role", "work")).code).toBe(0)
    const server = await host.start({ home, env: { DEPTH: "2" } })
    const project = await server.open()
    const { shell } = host.call
    const steps = [
      host.call.skill("greeting"),
      shell("echo yes-ran"),
      shell("echo no-ran"),
      shell("touch made"),
      "done",
    ]
    const { first, results } = await project.prompt("hello", steps)

    expect(first.all).toContain("RULES-OF-THE-PROFILE")
    expect(first.system).toContain("FILE-PLUGIN")
    expect(first.system.includes("FOLDER-PLUGIN")).toBe(host.major === 2)
    expect(results[0]).toContain("Body of greeting")
    expect(results[1]).toContain("yes-ran")
    expect(results[2]).toMatch(/denied|prevents/i)
    expect(existsSync(join(project.dir, "made"))).toBe(false)
    expect((await project.agents()).map(({ id }) => id)).toContain("reviewer")
    expect((await project.commands()).map(({ name }) => name)).toContain("ship")
    server.stop()
    expect(await profile()).toMatchObject({ code: 0, stdout: expect.stringContaining("No drift") })
  })
})
