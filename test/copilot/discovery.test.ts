import { describe, expect, test } from "bun:test"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { markdown } from "../support/files.ts"
import { hosts } from "../support/host.ts"
import { temporaryFolder, until, write } from "../support/sandbox.ts"

describe.each(hosts)("$name", (host) => {
  test("files are found from the working folder up, in settings' locations and in the personal folder", async () => {
    const personal = write(temporaryFolder(), {
      "copilot-instructions.md": "PERSONAL-RULE",
      "agents/shared.agent.md": markdown("description: personal"),
      "hooks/h.json": { hooks: { sessionStart: [{ bash: `echo '{"additionalContext":"PERSONAL-HOOK"}'` }] } },
    })
    const files = {
      ".github/copilot-instructions.md": "ROOT-RULE",
      ".github/agents/shared.agent.md": "ROOT-AGENT",
      ".github/instructions/off.instructions.md": "DISABLED-RULE",
      ".vscode/settings.json":
        '{ "chat.instructionsFilesLocations": { "rules": true, ".github/instructions": false, }, }',
      "rules/extra.instructions.md": "LOCATED-RULE",
      "apps/web/.github/copilot-instructions.md": "WEB-RULE",
      "apps/web/.github/agents/shared.agent.md": "WEB-AGENT",
      "apps/api/.github/copilot-instructions.md": "API-RULE",
    }
    const run = await host.run({
      plugins: ["copilot-adapter"],
      files,
      cwd: "apps/web",
      env: { COPILOT_HOME: personal },
      args: ["--agent", "shared"],
    })
    expect(run.first.system).toMatch(/WEB-AGENT[\s\S]*WEB-RULE[\s\S]*ROOT-RULE[\s\S]*LOCATED-RULE[\s\S]*PERSONAL-RULE/)
    expect(run.first.all).toContain("PERSONAL-HOOK")
    expect(run.first.all).not.toMatch(/ROOT-AGENT|API-RULE|DISABLED-RULE/)
  })

  test("instructions follow edits, additions and deletions", async () => {
    const project = await host.open({ plugins: ["copilot-adapter"] })
    const session = await project.session()
    const seen = async () => (await session.prompt("hello")).first.all.match(/\w+-RULE/g)
    expect(await seen()).toBeNull()
    write(project.dir, { ".github/copilot-instructions.md": "FIRST-RULE" })
    expect(await seen()).toEqual(["FIRST-RULE"])
    write(project.dir, {
      ".github/copilot-instructions.md": "OTHER-RULE",
      ".github/instructions/a.instructions.md": "NEW-RULE",
    })
    expect(await seen()).toEqual(["OTHER-RULE", "NEW-RULE"])
    rmSync(join(project.dir, ".github/copilot-instructions.md"))
    expect(await seen()).toEqual(["NEW-RULE"])
  })

  test.if(host.major === 2)("agents, skills and prompt files follow edits too", async () => {
    const project = await host.open({ plugins: ["copilot-adapter"], config: { permission: { bash: "allow" } } })
    await project.prompt("hello")
    write(project.dir, {
      ".github/agents/fresh.agent.md": markdown("tools: [read]", "FRESH-AGENT"),
      ".github/skills/fresh/SKILL.md": markdown("name: fresh\ndescription: Fresh", "FRESH-SKILL"),
      ".github/prompts/new.prompt.md": "FRESH-PROMPT",
    })
    await until(async () => (await project.agents()).some(({ id }) => id === "fresh"))
    const turn = await project.command("new", "", [host.call.skill("fresh")], { agent: "fresh" })
    expect(turn.last.all).toMatch(/FRESH-AGENT[\s\S]*FRESH-PROMPT[\s\S]*FRESH-SKILL/)
    expect(turn.first.tools.sort()).toEqual(["read", "skill"])

    write(project.dir, { ".github/agents/fresh.agent.md": markdown("tools: []", "EDITED-AGENT") })
    const { first } = await project.prompt("hello", [], { agent: "fresh" })
    expect([first.system.includes("EDITED-AGENT"), first.tools]).toEqual([true, ["skill"]])

    rmSync(join(project.dir, ".github"), { recursive: true })
    await until(async () => !(await project.agents()).some(({ id }) => id === "fresh"))
    expect((await project.skills()).map(({ id }) => id)).not.toContain("fresh")
    expect((await project.commands()).map(({ name }) => name)).not.toContain("new")
  })
})
