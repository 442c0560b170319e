import { beforeAll, describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { markdown } from "../support/files.ts"
import { hosts } from "../support/host.ts"

const agents = {
  coder: "tools: ['search/codebase', 'edit/editFiles', 'runCommands']",
  reader: "tools: Read, Grep",
  everything: "tools: ['*']\nmodel: inherit\ncolor: blue",
  nothing: "tools: []",
  watcher: "tools: ['execute/getTerminalOutput']",
  switched: "tools: { bash: false }",
  runner: "tools: ['execute', 'read']",
  plan: "description: Ours",
  mine: "description: Imported\ntools: []\nmodel: Claude Sonnet 4.5",
  "Équipe rouge": "description: Spaces",
  broken: "description: Broken\ntools: [read",
  helper: "description: HELPER-DESCRIPTION\nuser-invocable: false",
  manual: "description: MANUAL-DESCRIPTION\ndisable-model-invocation: true",
  retired: "description: RETIRED-DESCRIPTION\ninfer: false",
  special: "name: Special One\ndescription: SPECIAL-DESCRIPTION\ndisable-model-invocation: true",
  lead: "agents: [Special One]\nhandoffs:\n  - label: Build it\n    agent: coder\n    prompt: Implement the plan",
  sonnet: "model: Claude Sonnet 4.5 (copilot)",
  listed: "model: [No Such Model, GPT-4.1]",
  family: "model: sonnet",
  unknown: "model: No Such Model",
}

const files = {
  ...Object.fromEntries(
    Object.entries(agents).map(([name, fields]) => [
      `.github/agents/${name}.agent.md`,
      markdown(fields, `PROMPT-${name}`),
    ]),
  ),
  ".github/agents/team/nested.md": "PROMPT-nested",
  ".github/chatmodes/legacy.chatmode.md": markdown("description: Legacy"),
  ".claude/agents/claude.md": markdown("name: claude\ndescription: From Claude\ntools: Read"),
  ".github/skills/notes/SKILL.md": markdown("name: notes\ndescription: Notes", "SKILL-BODY"),
  ".opencode/agents/mine.md": markdown("mode: all", "OWN-PROMPT"),
  ".env": "SECRET=1",
}

const models = {
  other: {
    "claude-sonnet-4-5-20250929": "Claude Sonnet 4.5",
    "claude-sonnet-4-6": "Claude Sonnet 4.6",
    "gpt-4.1": "GPT-4.1",
  },
}

describe.each(hosts)("$name", (host) => {
  const { call } = host
  const { shell, delegate } = call.names
  let project
  beforeAll(async () => {
    const permission = { bash: { "*": "allow", "touch forbidden*": "deny", "touch asked*": "ask" }, webfetch: "allow" }
    project = await host.open({ plugins: ["copilot-adapter"], files, models, config: { permission } })
  })
  const first = async (agent) => (await project.prompt("hello", [], { agent })).first
  const exists = (name) => existsSync(join(project.dir, name))

  test("agents are named by their file, and a broken one is left out", async () => {
    const listed = await project.agents()
    const names = listed.map(({ id }) => id)
    expect(names).toEqual(
      expect.arrayContaining(["coder", "nested", "legacy", "claude", "plan-copilot", "Équipe rouge"]),
    )
    expect(names.filter((name) => /broken|blank/.test(name))).toEqual([])
    expect(listed.find(({ id }) => id === "coder").mode).toBe("all")
    expect(listed.find(({ id }) => id === "plan").description).not.toBe("Ours")
    expect((await first("Équipe rouge")).system).toContain("PROMPT-Équipe rouge")
  })

  test("an agent has the tools that it lists, and no others", async () => {
    // 2.x counts one of its own worktree tools as editing.
    const ofCoder = (await first("coder")).tools.filter((tool) => !tool.startsWith("opencode_"))
    expect(ofCoder.sort()).toEqual(["edit", "glob", "grep", "read", shell, "skill", "write"].sort())
    expect((await first("reader")).tools.sort()).toEqual(["grep", "read", "skill"])
    expect((await first("everything")).tools).toEqual(expect.arrayContaining([shell, delegate, "webfetch", "edit"]))
    expect((await first("nothing")).tools).toEqual(["skill"])
    expect((await first("watcher")).tools).toEqual(["skill"])
  })

  test("an agent's denial holds under a global allow", async () => {
    const turn = await project.prompt("go", [call.shell("touch switched")], { agent: "switched" })
    expect(turn.first.tools).toContain("edit")
    expect(exists("switched")).toBe(false)
  })

  test("listed tools stay under the user's rules", async () => {
    const steps = [
      call.shell("touch free"),
      call.shell("touch forbidden"),
      call.shell("touch asked"),
      call.read(".env"),
    ]
    const { asks } = await project.prompt("go", steps, { agent: "runner" })
    expect(["free", "forbidden", "asked"].map(exists)).toEqual([true, false, true])
    expect(asks.map(({ action }) => action)).toEqual([shell, "read"])
  })

  test("skills remain usable with no tools", async () => {
    expect((await project.prompt("go", [call.skill("notes")], { agent: "nothing" })).results[0]).toContain("SKILL-BODY")
  })

  test("the user's own agent wins whole", async () => {
    const request = await first("mine")
    expect(request.system).toContain("OWN-PROMPT")
    expect([request.model, request.tools.includes(shell)]).toEqual(["m", true])
    expect((await project.agents()).find(({ id }) => id === "mine").description).not.toBe("Imported")
  })

  test("user-invocable, disable-model-invocation and infer decide who picks an agent", async () => {
    const modes = Object.fromEntries((await project.agents()).map(({ id, mode }) => [id, mode]))
    expect([modes.helper, modes.manual, modes.retired]).toEqual(["subagent", "primary", "primary"])
    const turn = await project.prompt("go", [
      call.delegate("manual"),
      call.delegate("special"),
      call.delegate("helper"),
    ])
    expect(turn.first.describe(delegate)).toContain("HELPER-DESCRIPTION")
    expect(turn.first.describe(delegate)).not.toMatch(/(MANUAL|RETIRED|SPECIAL)-DESCRIPTION/)
    expect(turn.requests.flatMap(({ system }) => /PROMPT-\w+/.exec(system) ?? [])).toEqual(["PROMPT-helper"])
  })

  test("agents limits delegation and overrides disable-model-invocation; handoffs are suggested", async () => {
    const turn = await project.prompt("go", [call.delegate("helper"), call.delegate("special")], { agent: "lead" })
    const speakers = turn.requests.map(({ system }) => /PROMPT-(\w+)/.exec(system)[1])
    expect(speakers).toEqual(["lead", "lead", "special", "lead"])
    expect(turn.first.system).toContain('- Build it: switch to the "coder" agent and ask: "Implement the plan"')
  })

  test("a model resolves against what the user can run", async () => {
    const used = []
    for (const agent of ["sonnet", "listed", "family", "unknown", "everything"]) used.push((await first(agent)).model)
    expect(used).toEqual(["claude-sonnet-4-5-20250929", "gpt-4.1", "claude-sonnet-4-6", "m", "m"])
    expect((await project.prompt("go", [call.delegate("listed")])).requests.map(({ model }) => model)).toEqual([
      "m",
      "gpt-4.1",
      "m",
    ])
  })

  test("a global denial beats a listed tool, in a fresh `opencode run`", async () => {
    const config = { permission: { bash: "deny" } }
    const files = { ".github/agents/runner.md": markdown("tools: [execute, read]\nmodel: GPT-4.1", "PROMPT-runner") }
    const run = await host.run({ plugins: ["copilot-adapter"], files, config, models, args: ["--agent", "runner"] })
    expect(run.first.system).toContain("PROMPT-runner")
    expect([run.first.model, run.first.tools.sort()]).toEqual(["gpt-4.1", ["read", "skill"]])
    expect(run.stdout.trim()).toBe("done")
  })
})
