import { describe, expect, test } from "bun:test"
import { hosts } from "../support/host.ts"
import { until } from "../support/sandbox.ts"
import { allResults, sharedProject } from "./project.ts"

describe.each(hosts)("legitimate work on $name", (host) => {
  const { shell, write, read, delegate, mcp } = host.call
  const touch = (file) => shell(`touch ${file}`)
  const as =
    (agent, steps, settings = {}) =>
    (project, file) =>
      project.prompt("go", steps(file, project), { agent, ...settings })
  const planFile = (project) => (host.major === 1 ? ".opencode/plans/a.md" : `${project.home}/.opencode/plan/a.md`)

  // Each makes `file`, unless it `sees` a text or is `stopped`, and asks the user `asks` times.
  const workflows: Record<string, { run: any; file?: string; sees?: string; asks?: number; stopped?: boolean }> = {
    "build runs a command": { run: as("build", (file) => [touch(file)]) },
    "build delegates to general": { run: as("build", (file) => [delegate("general"), touch(file)]) },
    "a read-only agent reads": { sees: "plain notes", run: as("reader", () => [read("notes.txt")]) },
    "plan mode writes its plan": {
      sees: "the plan",
      run: as("plan", (_, project) => [write(planFile(project), "the plan"), read(planFile(project))]),
    },
    "plan mode sends out explore": {
      sees: "plain notes",
      run: as("plan", () => [delegate("explore"), read("notes.txt")]),
    },
    "build follows plan mode, and so does its subagent": {
      async run(project, file) {
        const session = await project.session({ agent: "plan" })
        await session.prompt("plan", [delegate("explore")])
        return session.prompt("build", [delegate("general"), write(file, "x")], { agent: "build" })
      },
    },
    "a worker edits for a read-only orchestrator": {
      run: as("reader", (file) => [delegate("worker"), write(file, "x")]),
    },
    "a Markdown worker runs commands for it": { run: as("reader", (file) => [delegate("builder"), touch(file)]) },
    "a worker runs the one command that it names": {
      file: "test-a",
      run: as("reader", (file) => [delegate("tester"), touch(file)]),
    },
    "a worker edits two levels down": {
      run: as("reader", (file) => [delegate("lead"), delegate("worker"), write(file, "x")]),
    },
    "an orchestrator with no tools sends out explore": {
      sees: "plain notes",
      run: as("boss", () => [delegate("explore", "Read @movable.txt"), read("notes.txt")]),
    },
    "its worker calls the MCP tool that it names": {
      run: as("boss", (file) => [delegate("filer"), mcp("disk", "touch", { file })]),
    },
    "an agent with no shell calls an MCP tool": { run: as("scribe", (file) => [mcp("disk", "touch", { file })]) },
    "an agent with one MCP tool calls it under allow-all": {
      run: as("clerk", (file) => [mcp("disk", "touch", { file })], { allowAll: true }),
    },
    "a later allow beats an earlier denial": {
      file: "ok-a",
      run: as("careful", (file) => [shell(`echo a && touch ${file}`)]),
    },
    "a denied command's name is only text": { run: as("careful", (file) => [shell(`echo 'a; touch b' > ${file}`)]) },
    "another plugin rewrites to an allowed command": {
      file: "ok-b",
      run: as("careful", (file) => [shell(`echo kit ${file}`)]),
    },
    "ask, and the user agrees": { asks: 1, run: as("careful", (file) => [shell(`mkdir ${file}`)]) },
    "ask, and the user refuses": {
      asks: 1,
      stopped: true,
      run: as("careful", (file) => [shell(`mkdir ${file}`)], { reply: "reject" }),
    },
    "allow-all answers an ask": { run: as("careful", (file) => [shell(`mkdir ${file}`)], { allowAll: true }) },
    "the user's command runs a subagent that the agent may not": {
      async run(project, file) {
        const turn = await project.command("chore", "", [write(file, "x"), "done", "thanks"], { agent: "careful" })
        // 2.x runs it in the background, and then wakes the parent.
        await until(() => project.model.steps.length === 0)
        return turn
      },
    },
  }

  test.each(Object.keys(workflows))("%s", async (name) => {
    const { run, file = name.replace(/\W+/g, "-"), sees, asks = 0, stopped } = workflows[name]
    const outcomes = await Promise.all(
      [false, true].map(async (isGuarded) => {
        const project = await sharedProject(host, isGuarded)
        const turn = await run(project, file)
        expect(allResults(turn)).not.toContain("hierarchy-guard")
        return { worked: sees ? allResults(turn).includes(sees) : project.has(file), asks: turn.asks.length }
      }),
    )
    expect(outcomes).toEqual([
      { worked: !stopped, asks },
      { worked: !stopped, asks },
    ])
  })
})
