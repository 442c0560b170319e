// Usage: bun load-plugins.js <1|2> <plugin file>... Prints what it costs this fresh process to import the plugins,
// set them up and register their content. The host is reduced to its editors, so that only our time is measured.
import "node:fs"
import "node:path"

const [generation, ...files] = process.argv.slice(2)
const directory = process.cwd()
const memory = process.memoryUsage.rss()
const start = performance.now()
const { agents, hooks } = generation === "1" ? await loadInV1() : await loadInV2()
const result = { ms: performance.now() - start, megabytes: (process.memoryUsage.rss() - memory) / 2 ** 20, agents }
if (process.env.TIME_HOOKS) result.hooks = await timeHooks(hooks)
console.log(JSON.stringify(result))

async function loadInV1() {
  const input = { directory, worktree: directory, client: {} }
  const all = []
  for (const file of files) all.push(await (await import(file)).default.server(input))
  const config = {}
  for (const { config: configure } of all) await configure?.(config)
  const agents = Object.values(config.agent ?? {}).filter((agent) => agent.permission).length
  const fire = async (name, ...args) => {
    for (const hooks of all) await hooks[name]?.(...args)
  }
  const call = (n) => ({ tool: "read", sessionID: "s", callID: `c${n}`, args: { filePath: `src/file-${n}.txt` } })
  const hooks = {
    model: (system) => fire("experimental.chat.system.transform", { sessionID: "s" }, { system: [system] }),
    tool: async (n) => {
      await fire("tool.execute.before", call(n), call(n))
      await fire("tool.execute.after", call(n), { output: "text" })
    },
  }
  return { agents, hooks }
}

async function loadInV2() {
  const [transforms, handlers, listeners] = [[], [], []]
  const registered = { dispose: async () => {} }
  const domain = (name) => ({
    transform: async (callback) => transforms.push([name, callback]) && registered,
    hook: async (event, callback) => handlers.push([event, callback]) && registered,
    reload: async () => {},
    list: async () => ({ data: [] }),
  })
  const context = {
    ...Object.fromEntries(
      "agent skill command mcp model session tool permission shell".split(" ").map((name) => [name, domain(name)]),
    ),
    app: { version: "2.2.5" },
    location: { directory },
    event: {
      async *subscribe() {
        yield await new Promise((resolve) => listeners.push(resolve))
      },
    },
  }
  for (const file of files) await (await import(file)).default.setup(context)
  for (const tell of listeners) tell({ type: "plugin.updated" })
  await new Promise(setImmediate)

  const stores = { agent: new Map(), skill: new Map(), command: new Map(), mcp: new Map() }
  const blank = (id) => ({
    id,
    request: { body: {} },
    hidden: false,
    permissions: [{ action: "*", resource: "*", effect: "allow" }],
  })
  for (const [name, callback] of transforms) {
    const store = stores[name]
    callback({
      get: (id) => store.get(id),
      list: () => [...store.values()],
      add: (item) => store.set(item.name, item),
      set: (id, item) => store.set(id, item),
      remove: (id) => store.delete(id),
      update: (id, change) => change(store.get(id) ?? store.set(id, blank(id)).get(id)),
    })
  }
  const fire = async (event, input) => {
    for (const [name, callback] of handlers) if (name === event) await callback(input)
  }
  const call = (n) => ({
    tool: "read",
    sessionID: "s",
    id: `c${n}`,
    input: { path: `src/file-${n}.txt` },
    result: { content: "text" },
  })
  const hooks = {
    model: (text) => fire("context", { sessionID: "s", system: [{ type: "text", text }], tools: {} }),
    tool: async (n) => {
      await fire("execute.before", call(n))
      await fire("execute.after", call(n))
    },
  }
  return { agents: stores.agent.size, hooks }
}

/** The first call, which may compile what it needs, and the mean of the next thousand. */
async function timeHooks({ model, tool }) {
  const system = () => "The host's own system prompt.\n".repeat(400)
  const times = {}
  for (const [name, call] of Object.entries({ model: () => model(system()), tool })) {
    const start = performance.now()
    await call(0)
    const first = performance.now()
    for (let n = 1; n <= 1000; n++) await call(n)
    times[name] = { first: first - start, later: (performance.now() - first) / 1000 }
  }
  return times
}
process.exit(0)
