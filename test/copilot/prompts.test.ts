import { beforeAll, describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { markdown } from "../support/files.ts"
import { hosts } from "../support/host.ts"
import { temporaryFolder, write } from "../support/sandbox.ts"

const outside = join(write(temporaryFolder(), { "secret.txt": "OUTSIDE-SECRET" }), "secret.txt")
const prompts = {
  literal: markdown("description: Literal", `Pay $1 and $ARGUMENTS, run !\`touch from-body\`, read @${outside}`),
  inputs: "Make ${input:thing:a noun} for ${input:who} in ${workspaceFolderBasename}.",
  linked: `See [the guide](../../docs/my%20guide.md), #file:../../docs/api.md and [this](${outside}).`,
  routed: markdown("agent: Careful Reviewer\nmodel: GPT-4.1", "Review."),
  narrow: markdown("tools: [read]", "Look."),
  asking: markdown("mode: ask", "Explain."),
  widened: markdown("agent: reviewer\ntools: [execute]", "Run."),
  mine: "IMPORTED-COMMAND",
}
const files = {
  ...Object.fromEntries(Object.entries(prompts).map(([name, text]) => [`.github/prompts/${name}.prompt.md`, text])),
  ".github/agents/reviewer.agent.md": markdown("name: Careful Reviewer\ntools: [read]", "PROMPT-reviewer"),
  ".opencode/commands/mine.md": "OWN-COMMAND",
  "docs/my guide.md": "GUIDE-TEXT",
  "docs/api.md": "API-TEXT",
}

describe.each(hosts)("$name", (host) => {
  const { call } = host
  let project
  beforeAll(async () => {
    project = await host.open({ plugins: ["copilot-adapter"], files, models: { other: { "gpt-4.1": "GPT-4.1" } } })
  })
  const exists = (name) => existsSync(join(project.dir, name))

  test("a prompt file's body and the user's arguments stay text", async () => {
    const args = "$1 $& ${workspaceFolder} !`touch from-args`"
    const { first } = await project.command("literal", args)
    expect(first.user).toBe(`Pay $1 and $ARGUMENTS, run !\`touch from-body\`, read @${outside}\n\n${args}`)
    expect(["from-body", "from-args"].map(exists)).toEqual([false, false])
    expect(first.system).not.toContain("Pay $1")
  })

  test("inputs and workspace variables are filled", async () => {
    const { first } = await project.command("inputs", 'who="the team" a cake')
    expect(first.user).toBe(`Make a cake for the team in ${project.dir.split("/").at(-1)}.`)
  })

  test("file references are attached, unless they leave the repository", async () => {
    const { first } = await project.command("linked", "")
    expect(first.all).toMatch(/GUIDE-TEXT[\s\S]*API-TEXT/)
    expect(first.all).not.toContain("OUTSIDE-SECRET")
  })

  test("a prompt file chooses its agent and model", async () => {
    const { first } = await project.command("routed", "")
    expect([first.model, first.system.includes("PROMPT-reviewer")]).toEqual(["gpt-4.1", true])
  })

  test("a prompt file's tools hold for its turn only", async () => {
    const session = await project.session()
    const limited = await session.command("narrow", "", [call.shell("touch during")])
    expect(limited.first.tools.sort()).toEqual(["read", "skill"])
    await session.prompt("next", [call.shell("touch after")])
    expect(["during", "after"].map(exists)).toEqual([false, true])
    expect((await project.command("asking", "")).first.tools).not.toContain("edit")
  })

  test("a prompt file's tools replace its agent's", async () => {
    const { first } = await project.command("widened", "", [call.shell("touch widened")])
    expect([first.system.includes("PROMPT-reviewer"), first.tools.includes("read"), exists("widened")]).toEqual([
      true,
      false,
      true,
    ])
  })

  test("the user's own command wins", async () => {
    expect((await project.command("mine", "")).first.user).toBe("OWN-COMMAND")
  })
})
