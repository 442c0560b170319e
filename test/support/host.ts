// Real OpenCode, one server per generation, shared by every scenario that needs no HOME or environment of its own:
//
//   describe.each(hosts)("$name", (host) => {
//     test("…", async () => {
//       const project = await host.open({ plugins: ["tailshare"], files: { "a.txt": "a" }, config: { agent: {} } })
//       const turn = await project.prompt("hello", [host.call.read("a.txt"), "done"], { agent: "plan" })
//       expect(turn.results[0]).toContain("a")
//
// `await host.start({ home, env })` gives a private server with the same `open`, and `stop`.
// `host.run({ … })` is one `opencode run` in a process of its own.
import { spawn } from "node:child_process"
import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { v1, v2 } from "./dialects.ts"
import { scriptedModel } from "./model.ts"
import { atEnd, built, exec, gitProject, isolatedEnv, temporaryFolder, until, write } from "./sandbox.ts"

const platform = `${process.platform}-${process.arch}`
const binary = (name) => join(dirname(require.resolve(`${name}-${platform}/package.json`)), "bin", "opencode")

export const hosts = [
  createHost(1, process.env.OPENCODE_V1_BIN ?? binary("opencode"), v1),
  createHost(2, process.env.OPENCODE_V2_BIN ?? binary("@opencode/cli"), v2),
]

/** The files that install built plugins in a project, or under another `folder`. */
export const pluginFiles = (names, folder = ".opencode/plugins") =>
  Object.fromEntries(names.map((name) => [`${folder}/${name}.js`, readFileSync(built(name))]))

function createHost(major, bin, dialect) {
  let shared
  const start = (options = {}) => startServer(bin, dialect, options)
  const server = () => (shared ??= start())
  return {
    name: `OpenCode ${major}.x`,
    major,
    bin,
    call: dialect.call,
    start,
    server,
    open: async (options = {}) => (await server()).open(options),
    async run({ steps = [], args = [], prompt = "hello", home, env, ...options }: any = {}) {
      const { model, dir, cwd } = await prepareProject(options)
      model.steps.push(...steps)
      const started = performance.now()
      const result = await exec(bin, ["run", ...dialect.runFlags, ...args, prompt], {
        cwd,
        env: { ...isolatedEnv(home), ...env },
      })
      return { ...result, ...describeTurn(model.requests), dir, firstRequestMs: model.requests[0]?.at - started }
    },
  }
}

/** `models` is `{ provider: { id: display name } }`, besides the default `mock/m`. `dir` reuses a project. */
export async function prepareProject({ dir = gitProject(), cwd = ".", files, plugins = [], config, models }: any) {
  const model = await scriptedModel()
  const served = Object.entries({ ...models, mock: { m: "m", ...models?.mock } })
  const provider = Object.fromEntries(served.map(([id, names]) => [id, model.provider(names)]))
  const settings = { model: "mock/m", provider, snapshot: false, ...config }
  write(dir, { "opencode.json": settings, ...pluginFiles(plugins), ...files })
  return { model, dir, cwd: join(dir, cwd) }
}

async function startServer(bin, dialect, { home = temporaryFolder(), env: extraEnv }: any) {
  const env = { ...isolatedEnv(home), ...extraEnv }
  const child = spawn(bin, ["serve", "--hostname", "127.0.0.1", "--port", String(freePort())], {
    cwd: home,
    env: { ...env, OPENCODE_SERVER_PASSWORD: "test" },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  })
  let output = ""
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk))
  const stop = () => {
    if (!child.killed && child.exitCode === null) process.kill(-child.pid, "SIGKILL")
    child.kill("SIGKILL")
  }
  atEnd(stop)
  const url = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0], 60_000)

  async function open(options = {}) {
    const { model, dir, cwd } = await prepareProject(options)
    const http = async (method, path, body?) => {
      const response = await fetch(url + path, {
        method,
        body: body && JSON.stringify(body),
        headers: {
          authorization: `Basic ${btoa("opencode:test")}`,
          "content-type": "application/json",
          "x-opencode-directory": encodeURIComponent(cwd),
        },
      })
      const text = await response.text()
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`)
      return text ? JSON.parse(text) : undefined
    }
    const api = dialect.api(http, cwd)
    const session = (settings = {}) => openSession(api, model, settings)
    return {
      dir,
      home,
      env,
      model,
      http,
      session,
      agents: api.agents,
      skills: api.skills,
      commands: api.commands,
      /** Unloads the project, so that its next use starts its plugins afresh. */
      close: api.close,
      prompt: async (text, steps = [], settings = {}) => (await session(settings)).prompt(text, steps, settings),
      command: async (name, text, steps = [], settings = {}) =>
        (await session(settings)).command(name, text, steps, settings),
    }
  }
  return { url, home, env, open, stop, output: () => output }
}

/** Settings: `agent`; `allowAll`, a client's session rule; `files` to attach; `reply`, the answer to every ask. */
async function openSession(api, model, defaults) {
  const { id } = await api.create(defaults)
  async function turn(steps, settings, send) {
    const first = model.requests.length
    model.steps.splice(0, Infinity, ...steps)
    const merged = { reply: "once", ...defaults, ...settings }
    const asks = []
    let isDone = false
    const sent = send(merged).finally(() => (isDone = true))
    for (;;) {
      await Promise.race([sent, Bun.sleep(100)])
      if (isDone) break
      const [ask] = await api.asks()
      // 1.x lists a question even if a plugin is about to answer it.
      if (!ask || merged.reply === "never") continue
      asks.push(ask)
      await api.reply(ask, merged.reply)
    }
    return { ...describeTurn(model.requests.slice(first)), asks }
  }
  return {
    id,
    prompt: (text, steps = [], settings = {}) => turn(steps, settings, (merged) => api.prompt(id, text, merged)),
    command: (name, text, steps = [], settings = {}) =>
      turn(steps, settings, (merged) => api.command(id, name, text, merged)),
    compact: () => api.compact(id),
    messages: () => api.messages(id),
    remove: () => api.remove(id),
  }
}

/** `results` are the tool results that this turn added to the session of its last request. */
function describeTurn(requests) {
  const [first, last] = [requests[0], requests.at(-1)]
  return { requests, first, last, results: last?.results.slice(first.results.length) ?? [] }
}

export function freePort() {
  const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } })
  const { port } = listener
  listener.stop(true)
  return port
}
