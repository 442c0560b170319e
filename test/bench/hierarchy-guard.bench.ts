// Decisions are timed through the built plugin's own hooks, on a host reduced to its answers; then in the real hosts.
import { heapStats } from "bun:jsc"
import { hosts } from "../support/host.ts"
import { built, gitProject, isolatedEnv, temporaryFolder } from "../support/sandbox.ts"
import { elapsed, type Figure, interleaved, median, ms, runProcess } from "./measure.ts"

const home = temporaryFolder()
const file = built("hierarchy-guard")

const COMMANDS = [
  "git status",
  "cd packages/core && bun test 2>&1 | tail -20",
  `for f in $(git ls-files '*.ts'); do grep -n "TODO" "$f" || true; done > /dev/null`,
  `git commit -m "$(cat <<'END'\nFix the parser\n\nIt dropped the last line.\nEND\n)"`,
]

const rulesOf = (count, shell) => [
  { action: "*", resource: "*", effect: "allow" },
  ...Array.from({ length: count }, (_, at) =>
    at % 2
      ? { action: shell, resource: `tool${at} * --force*`, effect: "deny" }
      : { action: "edit", resource: `*/private${at}/*`, effect: "deny" },
  ),
]
const AGENTS = ["root", "child", "grandchild"]
/** Session ids are `<number>.<depth>`. */
const sessionOf = (id) => {
  const [number, depth] = id.split(".")
  return { id, agent: AGENTS[depth], parentID: depth > 0 ? `${number}.${depth - 1}` : undefined }
}

async function onV1(plugin, ruleCount) {
  const directory = gitProject()
  const permission = rulesOf(ruleCount, "bash").map((rule) => ({
    permission: rule.action,
    pattern: rule.resource,
    action: rule.effect,
  }))
  const client = {
    app: { agents: async () => ({ data: AGENTS.map((name) => ({ name, mode: "all", permission })) }) },
    session: { get: async ({ path }) => ({ data: sessionOf(path.id) }) },
  }
  const hooks = await plugin.server({ client, directory, worktree: directory })
  const call = (tool, sessionID, args) => hooks["tool.execute.before"]({ tool, sessionID, callID: "c" }, { args })
  return {
    async open(sessionID) {
      const message = { agent: sessionOf(sessionID).agent }
      await hooks["chat.message"]({ sessionID }, { message, parts: [{ type: "text", text: "go" }] })
      await hooks["chat.params"]({ sessionID, agent: message.agent, message }, {})
    },
    shell: (sessionID, command) => call("bash", sessionID, { command }),
    edit: (sessionID, filePath) => call("edit", sessionID, { filePath }),
  }
}

async function onV2(plugin, ruleCount) {
  const hooks = {}
  const hook = async (name, callback) => Object.assign(hooks, { [name]: callback })
  const agents = AGENTS.map((id) => ({ id, mode: "all", permissions: rulesOf(ruleCount, "shell") }))
  const tools = ["shell", "edit", "read"].map((id) => ({ id }))
  await plugin.setup({
    app: { version: "2.2.5" },
    location: { directory: gitProject() },
    agent: { transform: async () => {}, list: async () => ({ data: agents }) },
    session: { hook, get: async ({ sessionID }) => sessionOf(sessionID) },
    tool: { hook, list: async () => tools },
    permission: { hook },
    event: { async *subscribe() {} },
  })
  async function call(action, sessionID, resource) {
    const { agent } = sessionOf(sessionID)
    await hooks["execute.before"]({ tool: action, sessionID, agent, id: "c" })
    const event = { sessionID, agent, action, resources: [resource], effect: "allow" }
    await hooks.evaluate(event)
    if (event.effect === "deny") throw new Error("refused")
  }
  return {
    open: (sessionID) => hooks.prompt({ sessionID }),
    shell: (sessionID, command) => call("shell", sessionID, command),
    edit: (sessionID, path) => call("edit", sessionID, path),
  }
}

async function perCall(work) {
  const batch = async () =>
    (await elapsed(async () => {
      for (let at = 0; at < 400; at++) await work(at)
    })) / 400
  return (await interleaved(9, { batch })).batch
}

async function* decisions(name, start): AsyncGenerator<Figure> {
  for (const count of [20, 200, 2000]) {
    const guard = await start(count)
    const refused = await guard.shell("0.2", "tool1 x --force").then(
      () => false,
      () => true,
    )
    if (!refused) throw new Error("The guard is not deciding")
    const shell = await perCall((at) => guard.shell("0.2", `${COMMANDS[at % COMMANDS.length]} # ${at}`))
    const edit = await perCall((at) => guard.edit("0.2", `src/feature${at}/index.ts`))
    yield {
      name: `${name}: a decision, three agents of ${count} denials each`,
      value: Math.max(shell, edit),
      unit: "ms",
      atMost: count <= 200 ? 0.1 : undefined,
      detail: `command ${shell.toFixed(3)} ms, edit ${edit.toFixed(3)} ms`,
    }
  }
}

async function memory(name, guard): Promise<Figure> {
  async function heapAfter(from, to) {
    for (let number = from; number < to; number++) {
      await guard.open(`${number}.1`)
      await guard.shell(`${number}.1`, `echo ${number}`)
    }
    Bun.gc(true)
    return heapStats().heapSize / 1e6
  }
  const [before, after] = [await heapAfter(0, 3000), await heapAfter(3000, 13_000)]
  const detail = `${before.toFixed(2)} MB, then ${after.toFixed(2)} MB`
  return {
    name: `${name}: heap growth over 10,000 more sessions`,
    value: after - before,
    unit: "MB",
    atMost: 0.5,
    detail,
  }
}

async function inRealHost(host): Promise<Figure> {
  const config = { agent: { careful: { mode: "primary", permission: { bash: { "git push *": "deny" } } } } }
  const turn = async (plugins) => {
    const project = await host.open({ plugins, config })
    const steps = Array.from({ length: 8 }, (_, at) => host.call.shell(`echo ${at} && true`))
    return async () => {
      const { first, last } = await project.prompt("go", steps, { agent: "careful" })
      return (last.at - first.at) / steps.length
    }
  }
  const { stock, guarded } = await interleaved(15, { stock: await turn([]), guarded: await turn(["hierarchy-guard"]) })
  const detail = `${ms(guarded)} against ${ms(stock)}`
  return { name: `${host.name}: a shell call, against no guard`, value: guarded / stock, unit: "×", detail }
}

function importTime(): Figure {
  // OpenCode has loaded these two long before any plugin.
  const script = `await import("node:fs"); await import("node:path")
    const start = performance.now(); await import(${JSON.stringify(file)}); console.log(performance.now() - start)`
  const samples = Array.from({ length: 21 }, () => Number(runProcess(process.execPath, ["-e", script]).stdout))
  return { name: "Import", value: median(samples), unit: "ms", atMost: 5 }
}

async function logCommand(): Promise<Figure> {
  const node =
    (...args) =>
    () =>
      runProcess("node", args, { env: isolatedEnv(home) }).ms
  const times = await interleaved(9, { bare: node("-e", ""), log: node(built("opencode-kit"), "guard", "log") })
  return {
    name: "guard log on a full log, beyond Node's start",
    value: times.log - times.bare,
    unit: "ms",
    detail: ms(times.log),
  }
}

/** It starts OpenCode to ask for the agents, so the measure is OpenCode's own start. */
async function explainCommand(host, count): Promise<Figure> {
  const agent = Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`agent${at}`, { permission: { bash: { [`tool${at} *`]: "deny" } } }]),
  )
  const [dir, home] = [gitProject(), temporaryFolder()]
  const args = [built("opencode-kit"), "guard", "explain", "--opencode", host.bin]
  const times = await interleaved(3, {
    run: async () => (await host.run({ dir, home, plugins: ["hierarchy-guard"], config: { agent } })).firstRequestMs,
    explain: () => runProcess("node", args, { cwd: dir, env: isolatedEnv(home) }).ms,
  })
  const name = `${host.name}: guard explain on ${count} agents, against the time to a first request`
  return { name, value: times.explain / times.run, unit: "×", detail: `${ms(times.explain)} and ${ms(times.run)}` }
}

export default async function* (): AsyncGenerator<Figure> {
  yield importTime()
  const realEnv = process.env
  process.env = isolatedEnv(home)
  try {
    const { default: plugin } = await import(file)
    for (const [name, start] of Object.entries({ "1.x": onV1, "2.x": onV2 })) {
      yield* decisions(name, (count) => start(plugin, count))
      yield await memory(name, await start(plugin, 20))
    }
    const guard = await onV1(plugin, 20)
    const refusal = await perCall(() => guard.shell("0.2", "tool1 x --force").catch(() => undefined))
    yield { name: "A refusal, with its log entry", value: refusal, unit: "ms" }
    // The plugin saves its agents a moment later, which must happen under the same HOME.
    await Bun.sleep(500)
  } finally {
    process.env = realEnv
  }
  yield await logCommand()
  for (const host of hosts) {
    for (const count of [5, 150]) yield await explainCommand(host, count)
    yield await inRealHost(host)
  }
}
