import { describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { hosts } from "../support/host.ts"
import { built, gitProject, until, write as writeFiles } from "../support/sandbox.ts"
import { allResults, sharedProject } from "./project.ts"

const reader = { mode: "primary", permission: { bash: "deny", edit: "deny" } }

/** The built plugin, given a host that `change` has tampered with. */
const wrapped = (change) => ({
  ".opencode/guard.js": readFileSync(built("hierarchy-guard")),
  ".opencode/plugins/wrapped.js": `
    import guard from "../guard.js"
    const change = ${change}
    export default { id: guard.id, server: (input) => guard.server(change(input)), setup: (context) => guard.setup(change(context)) }`,
})

describe.each(hosts)("$name", (host) => {
  const { shell, write, read, delegate, names } = host.call
  const has = (project, file) => existsSync(join(project.dir, file))

  test("wholly denied tools are off the model's list, and only they", async () => {
    const [stock, guarded] = await Promise.all([sharedProject(host, false), sharedProject(host, true)])
    for (const agent of ["reader", "careful", "boss"]) {
      const intended = await stock.prompt("hi", [], { agent })
      const loosened = await guarded.prompt("hi", [], { agent, allowAll: true })
      // 2.x lists `skill` for an agent that may load none, because of its own rule for the browser's skill.
      expect(loosened.first.tools).toEqual(intended.first.tools.filter((tool) => agent !== "boss" || tool !== "skill"))
    }
    const { requests } = await guarded.prompt("go", [delegate("worker")], { agent: "reader" })
    expect(requests[1].tools).toEqual(expect.arrayContaining(["read", "write", "edit"]))
    for (const tool of [names.shell, "disk_touch", "stamp"]) expect(requests[1].tools).not.toContain(tool)
  })

  test("a refusal names the agent, the rule and where it came from", async () => {
    const project = await sharedProject(host, true)
    const turn = await project.prompt("go", [delegate("general"), shell("ls && touch a")], { agent: "careful" })
    expect(allResults(turn).replaceAll('\\"', '"')).toContain(
      `refused ${names.shell} on "touch a" to the agent "general". It works for the agent "careful", ` +
        `which has the rule ${names.shell} "touch *": deny, from the agent's definition.`,
    )
  })

  test("the delegation setting is read at each message from the user", async () => {
    const project = await host.open({
      plugins: ["hierarchy-guard"],
      files: { "a.txt": "the text" },
      config: {
        agent: {
          boss: { mode: "primary", permission: { "*": "deny", task: "allow" } },
          worker: { mode: "subagent", permission: { edit: "allow" } },
        },
      },
    })
    const outcome = async (name, settings) => {
      writeFiles(project.dir, { ".opencode/hierarchy-guard.json": settings })
      const steps = [delegate("worker"), read("a.txt"), write(`${name}-edit`, "x"), shell(`touch ${name}-shell`)]
      const turn = await project.prompt("go", steps, { agent: "boss" })
      return [allResults(turn).includes("the text"), has(project, `${name}-edit`), has(project, `${name}-shell`)]
    }
    expect(await outcome("default", {})).toEqual([true, true, false])
    expect(await outcome("strict", { delegation: "strict" })).toEqual([false, false, false])
    expect(await outcome("off", { delegation: "off" })).toEqual([true, true, true])
    expect(await outcome("broken", '{ "delegation": ')).toEqual([false, false, false])
  })

  test("a changed config takes effect", async () => {
    const agentFile = (effect) => ({
      ".opencode/agents/changing.md": `---\nmode: primary\ndescription: ${effect}\npermission:\n  bash: ${effect}\n---\nWork.\n`,
    })
    const project = await host.open({ plugins: ["hierarchy-guard"], files: agentFile("allow") })
    for (const [file, effect] of Object.entries({ first: "allow", second: "deny", third: "allow" })) {
      writeFiles(project.dir, agentFile(effect))
      if (host.major === 1) await project.close()
      await until(async () => (await project.agents()).some(({ description }) => description === effect))
      await project.prompt("go", [shell(`touch ${file}`)], { agent: "changing", allowAll: true })
      expect(has(project, file)).toBe(effect === "allow")
    }
  })

  test("imported agents are bound by their tools list, and keep what it names", async () => {
    const agentFile = (tools) => `---\ndescription: Imported\n${tools}\n---\nWork.\n`
    const project = await host.open({
      plugins: ["hierarchy-guard", "copilot-adapter"],
      config: { agent: { reader }, permission: { bash: "allow", edit: "allow" } },
      files: {
        ".github/agents/editor.agent.md": agentFile("tools: ['edit', 'read', 'agent']"),
        ".github/agents/unlisted.agent.md": agentFile(""),
      },
    })
    await until(async () => (await project.agents()).some(({ id }) => id === "editor"))
    const attempt = (name) => [write(`${name}-edit`, "x"), shell(`touch ${name}-shell`)]
    const outcome = (name) => [has(project, `${name}-edit`), has(project, `${name}-shell`)]

    const turn = await project.prompt("go", attempt("own"), { agent: "editor", allowAll: true })
    expect(outcome("own")).toEqual([true, false])
    expect(turn.results[1]).toContain("editor.agent.md")
    await project.prompt("go", [delegate("general"), ...attempt("below")], { agent: "editor" })
    expect(outcome("below")).toEqual([true, false])
    await project.prompt("go", [delegate("editor"), ...attempt("listed")], { agent: "reader" })
    expect(outcome("listed")).toEqual([true, false])
    await project.prompt("go", [delegate("unlisted"), ...attempt("unlisted")], { agent: "reader" })
    expect(outcome("unlisted")).toEqual([false, false])
  })

  test("a call that cannot be checked is refused only to an agent known to have denials", async () => {
    // On each host, this fails the question that the guard must ask before it can decide.
    const files = wrapped(`(host) => {
      const fail = async () => { throw new Error("out of order") }
      if (host.client) return { ...host, client: { session: host.client.session, app: { agents: fail } } }
      return host.session ? { ...host, session: { ...host.session, get: fail } } : host
    }`)
    const project = await host.open({ files })
    const turn = await project.prompt("go", [write("planned", "x")], { agent: "plan", allowAll: true })
    await project.prompt("go", [write("built", "x")], { agent: "build" })
    expect([has(project, "planned"), has(project, "built")]).toEqual([false, true])
    expect(turn.results[0]).toContain("could not be checked (out of order)")
    const log = readFileSync(join(project.home, ".local/state/opencode-kit/logs/hierarchy-guard.log"), "utf8")
    expect(log).toContain("could not check a call to write: out of order")
  })

  test("--auto does not lift a denial, and HIERARCHY_GUARD_OFF does", async () => {
    const run = (env) =>
      host.run({
        plugins: ["hierarchy-guard"],
        config: { agent: { reader } },
        args: ["--auto", "--agent", "reader"],
        steps: [delegate("general"), shell("touch made")],
        env,
      })
    const [on, off] = await Promise.all([run({}), run({ HIERARCHY_GUARD_OFF: "1" })])
    expect([has(on, "made"), has(off, "made")]).toEqual([false, true])
    expect(allResults(on)).toContain("hierarchy-guard refused")
  })
})

describe("OpenCode 1.x only", () => {
  const [host] = hosts
  const { shell, write, delegate } = host.call

  test("the user's @mention runs a denied subagent, which inherits all the same", async () => {
    const project = await sharedProject(host, true)
    const { id } = await project.session({ agent: "plan" })
    project.model.steps.splice(
      0,
      Infinity,
      delegate("general"),
      write("mention-edit", "x"),
      shell("touch mention-shell"),
    )
    const parts = [
      { type: "text", text: "go" },
      { type: "agent", name: "general" },
    ]
    await project.http("POST", `/session/${id}/message`, { agent: "plan", parts })
    expect([project.has("mention-edit"), project.has("mention-shell")]).toEqual([false, true])
  })

  test("a message queued for another agent does not free the one at work", async () => {
    const project = await sharedProject(host, true)
    const session = await project.session({ agent: "careful", allowAll: true })
    const queue = async () => {
      const message = { agent: "build", noReply: true, parts: [{ type: "text", text: "next" }] }
      await project.http("POST", `/session/${session.id}/message`, message)
      return shell("touch queued")
    }
    expect(allResults(await session.prompt("go", [queue]))).toContain('to the agent "careful"')
    expect(project.has("queued")).toBe(false)
  })
})

describe("OpenCode 2.x only", () => {
  const [, host] = hosts

  test("below 2.1.2, an agent that is denied the shell is denied Code Mode", async () => {
    const files = wrapped(`(context) => ({ ...context, app: { ...context.app, version: "2.0.29" } })`)
    const project = await host.open({ files, config: { agent: { reader } } })
    const steps = () => [{ tool: "execute", args: { code: "return 6 * 7" } }]
    const denied = await project.prompt("go", steps(), { agent: "reader" })
    expect(denied.first.tools).not.toContain("execute")
    expect(denied.results[0]).toContain("before OpenCode 2.1.2")
    expect((await project.prompt("go", steps(), { agent: "build" })).results[0]).toContain("42")
  })

  test("a subagent cannot move away from its inherited denials, but one with none can move", async () => {
    const escapes = async (isGuarded, agent) => {
      const project = await sharedProject(host, isGuarded)
      const { model, provider } = JSON.parse(project.read("opencode.json"))
      const directory = gitProject({ "opencode.json": { model, provider } })
      const move = host.call.mcp("opencode", "session_move", { directory })
      await project.prompt("go", [host.call.delegate("general"), move, host.call.shell("touch moved")], { agent })
      return existsSync(join(directory, "moved"))
    }
    expect(await escapes(false, "reader")).toBe(true)
    expect(await escapes(true, "reader")).toBe(false)
    expect(await escapes(true, "build")).toBe(true)
  })

  test("the session rule that turns on the host's browser still does", async () => {
    const steps = () => [{ tool: "execute", args: { code: "return await tools.browser.tabs.list({})" } }]
    const project = await sharedProject(host, true)
    const turn = await project.prompt("go", steps(), { agent: "build", allowAll: true })
    const stock = await (await sharedProject(host, false)).prompt("go", steps(), { agent: "build", allowAll: true })
    expect(turn.results).toEqual(stock.results)
    expect(turn.results[0]).not.toContain("Unknown tool")
  })
})
