import { beforeAll, describe, expect, test } from "bun:test"
import { join } from "node:path"
import { count, markdown } from "../support/files.ts"
import { hosts } from "../support/host.ts"

const files = {
  ".github/copilot-instructions.md": "MAIN-RULE\nSee @../docs/style.md, @../AGENTS.md and @../.env.",
  ".github/instructions/all.instructions.md": markdown("applyTo: '**'", "ALL-RULE"),
  ".github/instructions/bare.instructions.md": "BARE-RULE",
  ".github/instructions/topic.instructions.md": markdown("description: Use when: tests fail", "TOPIC-RULE"),
  ".github/instructions/deep/py.instructions.md": `\ufeff\r\n${markdown("applyTo: **/*.py", "PY-RULE").replaceAll("\n", "\r\n")}`,
  ".github/instructions/configured.instructions.md": "CONFIGURED-RULE\r\nline two\r\n",
  ".github/prompts/old.prompt.md": markdown("mode: instruction", "OLD-RULE"),
  "AGENTS.md": "NATIVE-RULE\n",
  "docs/style.md": "INCLUDED-RULE",
  ".env": "SECRET=hunter2",
  "src/A.PY": "a = 1\n",
  "src/b.py": "b = 1\n",
  "src/c.txt": "c\n",
  ".github/instructions/long.instructions.md": markdown(
    "applyTo: '*.log'",
    `LONG-START\n${"A rule of some length.\n".repeat(3000)}LONG-END`,
  ),
  "long.log": "A line of some length, in a file of many.\n".repeat(5000),
}

describe.each(hosts)("$name", (host) => {
  const { call } = host
  let project
  beforeAll(async () => {
    const config = { instructions: [".github/instructions/configured.instructions.md"] }
    project = await host.open({ plugins: ["copilot-adapter"], files, config, models: { mock: { "gpt-5": "GPT-5" } } })
  })

  test("always-on instructions are in the system prompt, and the others are listed", async () => {
    const { first } = await project.prompt("hello")
    for (const rule of ["MAIN", "ALL", "BARE", "OLD", "INCLUDED"]) expect(first.system).toContain(`${rule}-RULE`)
    expect(first.system).toContain("- .github/instructions/deep/py.instructions.md (**/*.py)")
    expect(first.system).toContain("- .github/instructions/topic.instructions.md: Use when: tests fail")
    expect(first.all).not.toMatch(/PY-RULE|TOPIC-RULE|hunter2/)
  })

  test("nothing that OpenCode loads by itself is loaded twice", async () => {
    const { first } = await project.prompt("hello")
    expect([count(first.all, "NATIVE-RULE"), count(first.all, "CONFIGURED-RULE")]).toEqual([1, 1])
  })

  test("there is one system message, the same in every request, and titles go without it", async () => {
    const session = await project.session()
    const turns = [
      await session.prompt("one", [call.read("src/b.py"), call.read("src/c.txt")]),
      await session.prompt("two"),
    ]
    const requests = turns.flatMap((turn) => turn.requests)
    expect(requests).toHaveLength(4)
    expect(new Set(requests.map((request) => request.system)).size).toBe(1)
    expect(requests[0].body.messages.filter(({ role }) => role === "system")).toHaveLength(1)
    expect(project.model.sideRequests[0].system).not.toContain("MAIN-RULE")
  })

  test("a scoped instruction comes once with a matching read, and again after compaction", async () => {
    const session = await project.session()
    const turn = await session.prompt("go", [call.read("src/c.txt"), call.read("src/A.PY"), call.read("src/b.py")])
    expect(turn.results.map((result) => result.includes("PY-RULE"))).toEqual([false, true, false])
    await session.compact()
    expect((await session.prompt("again", [call.read("src/b.py")])).last.last).toContain("PY-RULE")
  })

  test("a scoped instruction comes with a write, an edit and an attachment", async () => {
    expect((await project.prompt("go", [call.write("src/new.py", "n = 1\n")])).results[0]).toContain("PY-RULE")
    expect((await project.prompt("go", [call.edit("src/b.py", "1", "2")])).results[0]).toContain("PY-RULE")
    const attached = await project.prompt("look", [call.read("src/b.py")], { files: [join(project.dir, "src/b.py")] })
    expect(attached.first.all).toContain("PY-RULE")
    expect(count(attached.last.all, "PY-RULE")).toBe(1)
  })

  test("a long instruction comes whole, where the host would cut a tool's output", async () => {
    for (const step of [call.read("long.log"), call.write("new.log", "text")]) {
      const { last } = await project.prompt("go", [step])
      expect([count(last.all, "A rule of some length"), count(last.all, "LONG-END")]).toEqual([3000, 1])
    }
  })

  test("a scoped instruction comes with a patch", async () => {
    const patching = await host.open({
      plugins: ["copilot-adapter"],
      files,
      config: { model: "mock/gpt-5" },
      models: { mock: { "gpt-5": "GPT-5" } },
    })
    const patch = "*** Begin Patch\n*** Add File: x.txt\n+x\n*** Add File: src/patched.py\n+p = 1\n*** End Patch"
    expect((await patching.prompt("go", [call.patch(patch)])).results[0]).toContain("PY-RULE")
  })

  test("subagents get instructions too", async () => {
    const { requests } = await project.prompt("go", [
      call.read("src/b.py"),
      call.delegate("general"),
      call.read("src/b.py"),
    ])
    expect(requests[2].system).toContain("MAIN-RULE")
    expect(requests[2].all).not.toContain("PY-RULE")
    expect(requests[3].last).toContain("PY-RULE")
  })
})
