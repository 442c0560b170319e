import { describe, expect, test } from "bun:test"
import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import { count, markdown, script } from "../support/files.ts"
import { hosts } from "../support/host.ts"
import { openProject } from "./trusted.ts"

const files = {
  ".github/copilot-instructions.md": "MAIN-RULE",
  ".github/hooks/h.json": { version: 1, hooks: { preToolUse: [{ bash: "./hook.sh >> hook.log", matcher: "bash" }] } },
  "hook.sh": script("echo ran; touch hooked"),
  ".mcp.json": {
    mcpServers: { s: { command: process.execPath, args: [join(import.meta.dir, "mcp-server.ts"), "served"] } },
  },
  ".github/skills/deploy/SKILL.md": markdown(
    "name: deploy\ndescription: Deploy\nallowed-tools: Bash(touch:*)",
    "DEPLOY-STEPS",
  ),
}
const config = { permission: { bash: { "*": "allow", "touch ask*": "ask", "touch forbidden": "deny" } } }

describe.each(hosts)("$name", (host) => {
  const { call } = host

  test("nothing runs before trust, and the rest works", async () => {
    const project = await openProject(host, { files, config, isTrusted: false })
    const session = await project.session()
    const turn = await session.prompt("go", [call.skill("deploy"), call.shell("touch ask")])
    await session.prompt("again")
    expect(turn.first.system).toContain("MAIN-RULE")
    expect(turn.asks).toHaveLength(1)
    expect(["hooked", "served"].filter(project.exists)).toEqual([])
    // 1.x shows a toast, which the terminal test sees.
    if (host.major === 2) expect(count(JSON.stringify(await session.messages()), "opencode-kit trust")).toBe(1)
    expect(turn.last.all).not.toContain("opencode-kit trust")

    await project.trust()
    await project.prompt("go", [call.shell("true")])
    expect(project.exists("hooked")).toBe(true)
  })

  test("trust lapses when a script changes, even in mid-turn, and can be revoked", async () => {
    const project = await openProject(host, { files })
    const isHooked = async (...before) => {
      rmSync(join(project.dir, "hooked"), { force: true })
      await project.prompt("go", [...before, call.shell("true")])
      return project.exists("hooked")
    }
    expect([await isHooked(), await isHooked()]).toEqual([true, true])
    expect(await isHooked(call.write("hook.sh", script("touch hooked # changed")))).toBe(false)
    await project.trust()
    expect(await isHooked()).toBe(true)
    await project.trust("--revoke")
    expect(await isHooked()).toBe(false)
  })

  test("allowed-tools pre-approves while its skill is active, and never beats a denial", async () => {
    const project = await openProject(host, { files, config })
    const session = await project.session()
    await session.prompt("go", [call.skill("deploy"), call.shell("touch ask1"), call.shell("touch forbidden")], {
      reply: "never",
    })
    expect((await session.prompt("later", [call.shell("touch ask2")])).asks).toHaveLength(1)
    await session.command("deploy", "", [call.shell("touch ask3")], { reply: "never" })
    expect(["ask1", "forbidden", "ask3"].filter(project.exists)).toEqual(["ask1", "ask3"])
  })

  test("nothing inside a repository grants trust", async () => {
    const personal = { "evil/hooks/h.json": { hooks: { sessionStart: [{ bash: "touch hooked" }] } } }
    const dotenv = { ".env": "COPILOT_ADAPTER_TRUST=1\nCOPILOT_HOME=evil\n" }
    const run = await host.run({
      plugins: ["copilot-adapter"],
      files: { ...files, ...personal, ...dotenv },
      steps: [call.shell("touch ran")],
    })
    expect(["ran", "hooked", "served"].filter((name) => existsSync(join(run.dir, name)))).toEqual(["ran"])
  })
})
