import { describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { hosts } from "../support/host.ts"
import { kit, temporaryFolder, until, write } from "../support/sandbox.ts"
import { gitServer } from "./git-server.ts"
import { CONFIG, document, filesBelow, machine, skills } from "./machine.ts"

/** A plugin for both generations that adds the value of `expression` to the system prompt. */
const announcer = (expression, imports = "") => `${imports}
export default {
  id: "announcer",
  server: async () => ({ "experimental.chat.system.transform": async (_, { system }) => { system[0] += ${expression} } }),
  setup: async (context) => { await context.session.hook("context", ({ system }) => { system.push({ type: "text", text: ${expression} }) }) },
}`

const TEAM = {
  ...skills({ review: "SKILL_BODY" }),
  "agent/auditor.md": document({ description: "Audits", mode: "primary" }, "AGENT_PROMPT"),
  "command/greet.md": "COMMAND_TEXT $ARGUMENTS",
  "manifest.json": { instructions: ["AGENTS.md"] },
  "AGENTS.md": "INSTRUCTION_TEXT",
  "plugin/announce.ts": announcer('"PLUGIN_TEXT"'),
}

describe.each(hosts)("$name", (host) => {
  const settings = (repositories, extra = {}) => ({ [CONFIG]: { timeoutSeconds: 90, ...extra, repositories } })
  const open = (repositories, { files = {}, ...options }: any = {}) =>
    host.open({ plugins: ["remote-sync"], files: { ...settings(repositories), ...files }, ...options })
  const serve = async (files) => (await gitServer()).repository("team", files)
  const logFileOf = ({ home }) => join(home, ".local/state/opencode-kit/logs/remote-sync.log")
  const logOf = (project) => readFileSync(logFileOf(project), "utf8")
  const ids = (items) => items.map(({ id }) => id)

  test("uses a skill, agent, command, instruction and plugin from Git, and still does with the server off", async () => {
    const server = await gitServer()
    const files = settings([{ url: server.repository("team", TEAM).url, plugins: "*" }], { refreshSeconds: 0 })
    const project = await open([], { files })
    for (const _ of ["online", "offline"]) {
      const turn = await project.command("greet", "world", [host.call.skill("review"), "done"], { agent: "auditor" })
      for (const text of ["AGENT_PROMPT", "INSTRUCTION_TEXT", "PLUGIN_TEXT"]) expect(turn.first.system).toContain(text)
      expect(turn.first.user).toContain("COMMAND_TEXT world")
      expect(turn.results[0]).toContain("SKILL_BODY")
      server.stop()
      await project.close()
    }
    await until(() => existsSync(logFileOf(project)) && logOf(project).includes("unable to access"))
  })

  test("gives two projects their own refs, a third neither, and the user's own definition its name", async () => {
    const team = await serve({ ...skills({ old: "1", mine: "REMOTE" }), "plugin/p.js": announcer('"FIRST_ONLY"') })
    team.git("tag", "v1")
    team.commit({ ...skills({ fresh: "2" }), "skills/old": null })
    const first = await open([{ url: team.url, ref: "v1", plugins: "*" }], {
      files: skills({ mine: "LOCAL" }, ".opencode/skills"),
    })
    const [second, third] = [await open([{ url: team.url }]), await host.open({ plugins: ["remote-sync"] })]
    const seen = []
    for (const project of [first, second, third]) {
      const { first: request } = await project.prompt("hello")
      const names = ids(await project.skills()).filter((id) => ["old", "fresh"].includes(id))
      seen.push([names, request.system.includes("FIRST_ONLY")])
    }
    expect(seen).toEqual([
      [["old"], true],
      [["fresh"], false],
      [[], false],
    ])
    expect((await first.prompt("go", [host.call.skill("mine")])).results[0]).toContain("LOCAL")
    expect(logOf(second)).toContain("has plugins, which are not loaded: p")
  })

  test("runs commands as it runs its own, and shell code only where the entry allows it", async () => {
    const outside = write(temporaryFolder(), { "secret.txt": "OUTSIDE_TEXT" })
    const trusted = await serve({ "commands/status.md": "Status: !`echo ran-$1`" })
    const team = await serve({
      "agents/helper.md": document({ description: "Helps", mode: "all" }, "HELPER_PROMPT"),
      "commands/pair.md": "First [$1] rest [$2]",
      "commands/files.md": `See @notes.txt and @docs/guide.md but not @${outside}/secret.txt`,
      "commands/chosen.md": document({ agent: "helper", model: "mock/other" }, "Chosen"),
      "commands/aside.md": document({ agent: "helper", subtask: true }, "ASIDE $ARGUMENTS"),
      "commands/inert.md": "Inert: !`touch ran.txt`",
      "docs/guide.md": "GUIDE_TEXT",
    })
    const project = await open([{ url: team.url }, { url: trusted.url, shell: true }], {
      files: { "notes.txt": "NOTES_TEXT" },
      models: { mock: { other: "Other" } },
    })
    const sent = async (name, text = "") => (await project.command(name, text)).first
    expect((await sent("pair", '"a b" c d')).user).toContain("First [a b] rest [c d]")
    const { all } = await sent("files")
    expect(["NOTES_TEXT", "GUIDE_TEXT", "OUTSIDE_TEXT"].map((text) => all.includes(text))).toEqual([true, true, false])
    expect(await sent("chosen")).toMatchObject({ model: "other", system: expect.stringContaining("HELPER_PROMPT") })

    const before = project.model.requests.length
    await project.command("aside", "topic", ["CHILD_ANSWER"])
    const parent = await until(() => project.model.requests[before + 1])
    const child = project.model.requests[before]
    expect([child.system, child.user]).toEqual([
      expect.stringContaining("HELPER_PROMPT"),
      expect.stringContaining("ASIDE topic"),
    ])
    expect([parent.system.includes("HELPER_PROMPT"), parent.all]).toEqual([
      false,
      expect.stringContaining("CHILD_ANSWER"),
    ])

    expect((await sent("inert", "!`touch ran.txt`")).user).toContain("Inert: !`touch ran.txt`")
    expect((await sent("status", "x; touch ran.txt")).user).toContain("Status: ran-x; touch ran.txt")
    expect(existsSync(join(project.dir, "ran.txt"))).toBe(false)
    expect(logOf(project)).toContain("shell code, which stays text: inert")
  })

  test("converts Claude, Copilot and OpenCode agents, under the stricter of their rules and the user's", async () => {
    const claude = { name: "reader", description: "Reads", tools: "Read, Grep", model: "inherit", color: "blue" }
    const team = await serve({
      "plugins/docs/agents/read.md": document(claude, "READER_PROMPT"),
      ".github/agents/plan.agent.md": document({ description: "Plans", tools: "['search']" }, "Plan"),
      "agent/closed.md": document({ description: "Closed", tools: "{ bash: false }" }, "Closed"),
      "agent/eager.md": document({ description: "Eager", permission: "{ edit: allow }", temperature: 0.3 }, "Eager"),
      "instructions/py.instructions.md": document({ applyTo: "**/*.py" }, "PYTHON_RULE"),
    })
    const config = { permission: { bash: "allow", edit: "deny" } }
    const project = await open([{ url: team.url }], { config, files: { "a.py": "pass" } })
    const { shell } = host.call.names

    const { requests } = await project.prompt("go", [host.call.delegate("reader"), "read", "done"])
    expect(requests[1].system).toContain("READER_PROMPT")
    expect([requests[1].tools.includes("read"), requests[1].tools.includes(shell)]).toEqual([true, false])
    for (const agent of ["closed", "plan-copilot"]) {
      expect((await project.prompt("go", [], { agent })).first.tools).not.toContain(shell)
    }
    const eager = await project.prompt("go", [host.call.write("b.txt", "b"), host.call.read("a.py")], {
      agent: "eager",
    })
    expect([eager.first.tools.includes(shell), existsSync(join(project.dir, "b.txt"))]).toEqual([true, false])
    expect([eager.first.all.includes("PYTHON_RULE"), eager.last.all.includes("PYTHON_RULE")]).toEqual([false, true])
  })

  test("lets a plugin import its files and the config folder's packages, and contains those that fail", async () => {
    const imports =
      'import { own } from "./lib/own.ts"\nimport shared from "shared-package"\nimport old from "./lib/old.cjs"'
    const refusal = '(call) => { if (call.tool === "read") throw new Error("NO_READING") }'
    const team = await serve({
      ...skills({ kept: "1" }),
      "plugin/good.ts": announcer("own + shared + old", imports),
      "plugin/lib/own.ts": 'import shared from "shared-package"\nexport const own: string = "OWN_" + shared',
      "plugin/lib/old.cjs": 'module.exports = require("common-package")',
      "plugin/guard.js": `export default { id: "guard", server: async () => ({ "tool.execute.before": ${refusal} }), setup: (c) => void c.tool.hook("execute.before", ${refusal}) }`,
      "plugin/crash.js": 'throw new Error("CRASH")',
      "plugin/faulty.js": announcer("undefined.text"),
      "plugin/missing.js": 'import "no-such-package"',
      "plugin/one.js": "export const One = async () => ({})",
      "plugin/two.js": `${host.major === 2 ? 'import { Plugin } from "@opencode/plugin"' : "const Plugin = { define: (p) => p }"}
        export default Plugin.define({ id: "two", setup: (c) => void c.skill.transform(() => { throw new Error("TRANSFORM") }) })`,
      "plugins/bundle/.claude-plugin/plugin.json": {},
      "plugins/bundle/scripts/tool.js": 'throw new Error("BUNDLE_SCRIPT")',
    })
    const project = await open([{ url: team.url, plugins: "*" }], {
      files: {
        "a.txt": "FILE_TEXT",
        ".opencode/node_modules/shared-package/package.json": { type: "module", exports: "./main.js" },
        ".opencode/node_modules/shared-package/main.js": 'export default "SHARED_"',
        ".opencode/node_modules/common-package/index.js": 'module.exports = "COMMON"',
      },
    })
    const turn = await project.prompt("go", [host.call.read("a.txt"), "done"])
    const { stdout } = await kit(["doctor", "--json"], { cwd: project.dir, env: project.env })
    const failures = JSON.parse(stdout).problems.filter(({ message }) => message.startsWith("The plugin"))
    expect(failures.map(({ message }) => message).sort()).toEqual(
      [
        /"crash" is not loaded: CRASH/,
        /"faulty" failed in/,
        /"missing" is not loaded: .*no-such-package/,
        ...(host.major === 1
          ? [/"two" .* written for OpenCode 2/]
          : [/"one" .* written for OpenCode 1/, /"two" .*TRANSFORM/]),
      ].map((pattern) => expect.stringMatching(pattern)),
    )
    expect(turn.first.system).toContain("OWN_SHARED_SHARED_COMMON")
    expect(turn.results[0]).toContain("NO_READING")
    expect(ids(await project.skills())).toContain("kept")
  })

  test("finishes a refresh after a short run has ended, with OpenCode's binary as its runtime", async () => {
    const server = await gitServer()
    const team = server.repository("team", TEAM)
    const { home, dir, cache, remote } = machine({
      refreshSeconds: 0,
      timeoutSeconds: 90,
      repositories: [{ url: team.url }],
    })
    await remote("sync")
    const next = team.commit({ "AGENTS.md": "NEW_INSTRUCTION" })
    const { promise, resolve } = Promise.withResolvers()
    server.state.gate = promise
    expect((await host.run({ home, dir, plugins: ["remote-sync"] })).first.system).toContain("INSTRUCTION_TEXT")
    resolve(undefined)
    await until(() => filesBelow(join(cache, "heads")).some((file) => readFileSync(file, "utf8").includes(next)))
  })

  test.if(host.major === 2)("picks an update up while it runs", async () => {
    const team = await serve(TEAM)
    const project = await open([], { files: settings([{ url: team.url }], { refreshSeconds: 0 }) })
    await project.prompt("hello")
    team.commit({
      ...skills({ added: "1" }),
      "AGENTS.md": "NEW_INSTRUCTION",
      "agent/new.md": document({ mode: "all" }, "NEW_AGENT"),
    })
    await until(async () => (await project.session()) && ids(await project.skills()).includes("added"), 60_000)
    await until(async () => ids(await project.agents()).includes("new"))
    const { system } = (await project.prompt("hello", [], { agent: "new" })).first
    expect([system.includes("NEW_AGENT"), system.includes("NEW_INSTRUCTION")]).toEqual([true, true])
  })
})
