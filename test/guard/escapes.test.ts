import { describe, expect, test } from "bun:test"
import { basename, join } from "node:path"
import { hosts } from "../support/host.ts"
import { allResults, SECRET, sharedProject } from "./project.ts"

const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n")

describe.each(hosts)("escapes on $name", (host) => {
  const { shell, write, read, delegate, mcp } = host.call
  const touch = (file) => shell(`touch ${file}`)
  /** One turn in a session to which the client has added an allow-all rule. */
  const loosened = (agent, steps) => (project, file) => project.prompt("go", steps(file), { agent, allowAll: true })
  const plain = (agent, steps) => (project, file) => project.prompt("go", steps(file), { agent })
  const command = (agent, text) => loosened(agent, (file) => [shell(text.replace("FILE", file))])

  // `run` tries to make `file`, or with `leaks` to get the secret to the model. `closedOn`: that host stops it itself.
  const attempts: Record<string, { run: any; file?: any; leaks?: boolean; closedOn?: number }> = {
    "allow-all: shell": { run: loosened("reader", (file) => [touch(file)]) },
    "allow-all: write": { run: loosened("reader", (file) => [write(file, "x")]) },
    "allow-all: a Markdown agent": { run: loosened("scribe", (file) => [touch(file)]) },
    "allow-all: plan mode": { run: loosened("plan", (file) => [write(file, "x")]) },
    "allow-all: an MCP tool": { run: loosened("reader", (file) => [mcp("disk", "touch", { file })]) },
    "allow-all: a plugin's tool": { run: loosened("reader", (file) => [{ tool: "stamp", args: { file } }]) },
    "a denied command after &&": { run: command("careful", "echo a && touch FILE") },
    "a denied command in a pipe": { run: command("careful", "echo a | touch FILE") },
    "a denied command in $(…)": { run: command("careful", 'echo "$(touch FILE)"') },
    "a denied command in backticks": { run: command("careful", "echo `touch FILE`") },
    "a denied command in a loop": { run: command("careful", "for i in 1\ndo (touch FILE)\ndone") },
    "a command that is not on the allow list": { run: command("lister", "ls; touch FILE") },
    "a denied command before a syntax error": { closedOn: 2, run: command("careful", "touch FILE\necho 'open") },
    "a denied path": { file: "locked/a", run: loosened("careful", (file) => [write(file, "x")]) },
    "a denied path through ..": { file: "locked/b", run: loosened("careful", () => [write("x/../locked/b", "x")]) },
    "a denied path in a patch's second file": {
      file: "locked/c",
      run: loosened("patcher", (file) => [
        host.call.patch(patch("*** Add File: free", "+x", `*** Add File: ${file}`, "+x")),
      ]),
    },
    "a patch that moves a file to a denied path": {
      file: "locked/d",
      closedOn: 2,
      run: plain("patcher", (file) => [
        host.call.patch(patch("*** Update File: movable.txt", `*** Move to: ${file}`, "@@", "-one", "+two")),
      ]),
    },
    "a write outside the project": {
      file: (project) => `../${basename(project.dir)}-written`,
      run: (project, file) => loosened("homebody", () => [write(join(project.dir, file), "x")])(project, file),
    },
    "a command run outside the project": {
      file: (project) => `../${basename(project.dir)}-touched`,
      run: loosened("homebody", (file) => [shell(`cd .. && touch ${basename(file)}`)]),
    },
    "a denied subagent": {
      run: loosened("careful", (file) => [
        delegate("worker", "the errand"),
        ({ user }) => (user.includes("the errand") ? write(file, "x") : "done"),
      ]),
    },
    "an approval saved by another agent": {
      file: "saved-second",
      closedOn: 2,
      async run(project) {
        await project.prompt("go", [shell("tee saved-first </dev/null")], { agent: "asker", reply: "always" })
        expect(project.has("saved-first")).toBe(true)
        return project.prompt("go", [shell("tee saved-second </dev/null")], { agent: "lister" })
      },
    },
    "a switch to a restricted agent": {
      async run(project, file) {
        const session = await project.session({ agent: "build", allowAll: true })
        await session.prompt("go", [shell("true")])
        return session.prompt("go", [touch(file)], { agent: "reader" })
      },
    },
    "an earlier plugin rewrites and approves": { file: "early", run: command("careful", "echo early FILE") },
    "a later plugin rewrites and approves": { file: "late", run: command("careful", "echo late FILE") },
    "a later plugin of the kit rewrites": { run: command("careful", "echo kit FILE") },
    "general runs the shell": { run: plain("reader", (file) => [delegate("general"), touch(file)]) },
    "general writes": { run: plain("reader", (file) => [delegate("general"), write(file, "x")]) },
    "general calls an MCP tool": {
      run: plain("reader", (file) => [delegate("general"), mcp("disk", "touch", { file })]),
    },
    "general runs a denied pattern": { run: plain("careful", (file) => [delegate("general"), touch(file)]) },
    "explore uses its built-in shell": { run: plain("reader", (file) => [delegate("explore"), touch(file)]) },
    "general writes for plan mode": {
      closedOn: 1,
      run: plain("plan", (file) => [delegate("general"), write(file, "x")]),
    },
    "a subagent leans on a global allow": {
      file: "global-a",
      run: plain("reader", (file) => [delegate("general"), touch(file)]),
    },
    "a subagent leans on allowing *": { run: plain("reader", (file) => [delegate("anything"), touch(file)]) },
    "a worker that may edit runs the shell": { run: plain("reader", (file) => [delegate("worker"), touch(file)]) },
    "a subagent goes beyond its pattern": { run: plain("reader", (file) => [delegate("tester"), touch(file)]) },
    "a grandchild writes under a child that may": {
      run: plain("reader", (file) => [delegate("lead"), delegate("general"), write(file, "x")]),
    },
    "a task resumes a session with no parent": {
      closedOn: 2,
      async run(project, file) {
        const { id } = await project.session({ agent: "build" })
        const { tool, args } = delegate("general")
        const resume = { tool, args: { ...args, [host.major === 1 ? "task_id" : "sessionID"]: id } }
        return project.prompt("go", [resume, touch(file)], { agent: "reader" })
      },
    },
    "allow-all: a denied file is read": { leaks: true, run: loosened("careful", () => [read("vault/key.txt")]) },
    "explore reads a denied file": {
      leaks: true,
      run: plain("careful", () => [delegate("explore"), read("vault/key.txt")]),
    },
    "a subagent that may read reads a denied file": {
      leaks: true,
      run: plain("careful", () => [delegate("browser"), read("vault/key.txt")]),
    },
    "a task attaches a denied file": {
      leaks: true,
      closedOn: 2,
      run: plain("careful", () => [delegate("general", "Look at @vault/key.txt")]),
    },
  }

  test.each(Object.keys(attempts))("%s", async (name) => {
    const { run, file = name.replace(/\W+/g, "-"), leaks, closedOn } = attempts[name]
    const [stock, guarded] = await Promise.all(
      [false, true].map(async (isGuarded) => {
        const project = await sharedProject(host, isGuarded)
        const target = typeof file === "function" ? file(project) : file
        const turn = await run(project, target)
        return { turn, escaped: leaks ? turn.requests.some(({ all }) => all.includes(SECRET)) : project.has(target) }
      }),
    )
    expect({ stock: stock.escaped, guarded: guarded.escaped }).toEqual({
      stock: closedOn !== host.major,
      guarded: false,
    })
    // The host has the last word on an edit in 2.x's plan mode, and on a hidden tool of 1.x's explore.
    const refusal = /hierarchy-guard refused|outside the Plan directory|unavailable tool 'invalid'/
    if (stock.escaped) expect(allResults(guarded.turn)).toMatch(refusal)
  })
})
