import { beforeAll, describe, expect, test } from "bun:test"
import { existsSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { markdown } from "../support/files.ts"
import { hosts } from "../support/host.ts"
import { gitProject, temporaryFolder, write } from "../support/sandbox.ts"

const skill = (name, fields = "") => markdown(`name: ${name}\ndescription: ABOUT-${name}\n${fields}`, `BODY-${name}`)

describe.each(hosts)("$name", (host) => {
  const { call } = host
  let project
  beforeAll(async () => {
    const dir = gitProject()
    const evaluated = `---js\n{ name: (process.getBuiltinModule("fs").writeFileSync("${dir}/evaluated", ""), "js") }\n---\n`
    write(dir, {
      ".github/skills/plain/SKILL.md": skill("plain"),
      ".github/skills/plain/notes.txt": "PLAIN-NOTES",
      ".github/skills/plain/inner/SKILL.md": skill("renamed"),
      ".github/skills/sloppy/SKILL.md": "\ufeff\r\n---\r\ndescription: Use when: [a] [b]\r\n---\r\nBODY-sloppy\r\n",
      ".github/skills/sloppy/data/table.txt": "SLOPPY-TABLE",
      ".github/skills/parent/SKILL.md": skill("parent"),
      ".github/skills/parent/script/SKILL.md": evaluated,
      ".github/skills/shared/SKILL.md": skill("shared"),
      ".github/skills/manual/SKILL.md": skill("manual", "disable-model-invocation: true"),
      ".github/skills/silent/SKILL.md": skill("silent", "user-invocable: false"),
      ".github/skills/bang/SKILL.md": markdown("name: bang\ndescription: Bang", "Costs $1 !`touch banged`"),
      ".opencode/skills/folder-differs/SKILL.md": markdown("name: shared\ndescription: Own", "OWN-BODY"),
    })
    symlinkSync(write(temporaryFolder(), { "SKILL.md": skill("outside") }), join(dir, ".github/skills/outside"))
    project = await host.open({ dir, plugins: ["copilot-adapter"] })
  })
  const load = async (name) => (await project.prompt("go", [call.skill(name)])).results[0]
  const baseOf = (result) => /Base directory for this skill: (?:file:\/\/)?(.+)/.exec(result)[1]

  test("the skill tool returns a skill's body, and its other files can be read", async () => {
    for (const [name, file, content] of [
      ["plain", "notes.txt", "PLAIN-NOTES"],
      ["sloppy", "data/table.txt", "SLOPPY-TABLE"],
    ]) {
      const turn = await project.prompt("go", [call.skill(name), ({ last }) => call.read(join(baseOf(last), file))])
      expect(turn.results).toEqual([expect.stringContaining(`BODY-${name}`), expect.stringContaining(content)])
      expect(turn.asks).toEqual([])
    }
    expect(await load("renamed")).toContain("BODY-renamed")
  })

  test("script front matter is not evaluated, and a link out of the repository is not followed", async () => {
    const names = (await project.skills()).map(({ id }) => id)
    expect(names).toContain("parent")
    expect(names.filter((name) => /^(js|script|outside)$/.test(name))).toEqual([])
    expect(existsSync(join(project.dir, "evaluated"))).toBe(false)
  })

  test("the user's own skill wins", async () => {
    // 1.x names a skill by its front matter, 2.x by its folder.
    const own = await host.open({
      plugins: ["copilot-adapter"],
      files: {
        ".github/skills/shared/SKILL.md": skill("shared"),
        ".opencode/skills/shared/SKILL.md": markdown("name: shared\ndescription: Own", "OWN-BODY"),
      },
    })
    expect((await own.prompt("go", [call.skill("shared")])).results[0]).toContain("OWN-BODY")
    expect((await own.command("shared", "")).first.user).toContain("OWN-BODY")
    if (host.major === 1) expect(await load("shared")).toContain("OWN-BODY")
  })

  test("a skill with disable-model-invocation is a command only", async () => {
    const { first } = await project.command("manual", "with this")
    expect(first.user).toMatch(/BODY-manual[\s\S]*with this/)
    expect(JSON.stringify(first.body)).toContain("ABOUT-silent")
    expect(JSON.stringify(first.body)).not.toContain("ABOUT-manual")
  })

  test("a skill with user-invocable: false is not in the command menu", async () => {
    // 1.x keeps a command for every skill, but shows none whose source is `skill`.
    const menu = (await project.commands()).filter(({ source }) => source !== "skill").map(({ name }) => name)
    expect([menu.includes("plain"), menu.includes("silent")]).toEqual([true, false])
  })

  test("a skill's text stays text as a command", async () => {
    expect((await project.command("bang", "x")).first.user).toContain("Costs $1 !`touch banged`")
    expect(existsSync(join(project.dir, "banged"))).toBe(false)
  })
})
