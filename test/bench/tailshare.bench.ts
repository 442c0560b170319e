import { hosts } from "../support/host.ts"
import { built, exec, temporaryFolder, write } from "../support/sandbox.ts"
import { app, cli, machine } from "../tailshare/machine.ts"
import { serving } from "../tailshare/stand-in.ts"
import { elapsed, type Figure, interleaved, ms, runProcess } from "./measure.ts"

const MB = 1024 * 1024
const fill = (unit, megabytes) => Buffer.alloc(megabytes * MB, unit).toString()
const crowd = (count) =>
  serving(Object.fromEntries(Array.from({ length: count }, (_, n) => [`${20000 + n}/`, `http://localhost:${n + 1}`])))

export default async function* (): AsyncGenerator<Figure> {
  yield* loading()
  yield* scanning()
  yield* commands()
  yield* firstRequest()
}

async function* loading(): AsyncGenerator<Figure> {
  // A host has loaded these built-ins already.
  const script = `import "node:fs"; import "node:path"
    const start = performance.now()
    const { default: plugin } = await import(${JSON.stringify(built("tailshare"))})
    await plugin.server({ directory: process.cwd(), client: {} })
    console.log(performance.now() - start)
    process.exit()`
  const cwd = write(temporaryFolder(), { "load.js": script })
  const { env } = machine({ daemon: "hung" })
  const { load } = await interleaved(21, {
    load: () => Number(runProcess(process.execPath, ["load.js"], { cwd, env }).stdout),
  })
  yield { name: "Load and set up the plugin, with a Tailscale that hangs", value: load, unit: "ms" }
}

/** The built plugin's 1.x hooks, called directly: the hosts cut a tool's output long before these sizes. */
async function* scanning(): AsyncGenerator<Figure> {
  const { env, tailscale } = machine({ config: crowd(3) })
  const saved = { ...process.env }
  Object.assign(process.env, env)
  const { default: plugin } = await import(built("tailshare"))
  const hooks = await plugin.server({ directory: temporaryFolder(), client: {} })
  await hooks["experimental.chat.system.transform"]({ sessionID: "s" }, { system: [] })
  const shell = (output) =>
    elapsed(() => hooks["tool.execute.after"]({ tool: "bash", sessionID: "s", callID: "c", args: {} }, { output }))
  const prose = (text) => elapsed(() => hooks["experimental.text.complete"]({}, { text }))

  const callsBefore = tailscale.calls().length
  const ordinary = {
    "a coloured log": "12:04:55 \x1b[32m✓\x1b[0m src/app/page.test.ts:14:3 passed in 12 ms\n",
    "source code": 'const entry = { id: 7, path: "/a/b" } // see: the notes\n',
  }
  for (const [kind, unit] of Object.entries(ordinary)) {
    const text = fill(unit, 10)
    const { time } = await interleaved(9, { time: () => shell(text) })
    yield { name: `Output with no URL, ${kind}`, value: time / 10, unit: "ms/MB", atMost: 1 }
  }
  yield { name: "`tailscale` calls for it", value: tailscale.calls().length - callsBefore, unit: "calls", atMost: 0 }

  const typical = await interleaved(9, {
    plugin: () => shell("Local: http://localhost:2/"),
    call: () => elapsed(() => exec(tailscale.program, ["serve", "status", "--json"], { env })),
  })
  const detail = `${ms(typical.plugin)} and ${ms(typical.call)}`
  yield {
    name: "Output with a link, against one `tailscale` call",
    value: typical.plugin / typical.call,
    unit: "×",
    detail,
  }

  const hostile = [
    "://",
    "http://",
    "http://localhost:1 ",
    "http://localhost:1/(",
    "\x1b[1m",
    "\x1b[",
    ".",
    "`a``",
    "> ",
    "- `\n",
  ]
  for (const [name, hook] of Object.entries({ output: shell, prose })) {
    const results = []
    for (const unit of hostile) {
      const [small, large] = [1, 10].map((size) => `http://localhost:1/${fill(unit, size)}`)
      const times = await interleaved(3, { small: () => hook(small), large: () => hook(large) })
      results.push({ unit, ...times, growth: times.large / 10 / times.small })
    }
    const worst = (key) => results.reduce((one, other) => (other[key] > one[key] ? other : one))
    yield {
      name: `Hostile ${name}: time per MB at 10 MB, against 1 MB (10× is quadratic)`,
      value: worst("growth").growth,
      unit: "×",
      atMost: 2,
      detail: `worst of ${hostile.length} kinds; the slowest 10 MB took ${ms(worst("large").large)}`,
    }
  }
  for (const key of Object.keys(env)) delete process.env[key]
  Object.assign(process.env, saved)
}

async function* commands(): AsyncGenerator<Figure> {
  const { port } = app()
  const empty = `${write(temporaryFolder(), { empty: "" })}/empty`
  for (const count of [0, 500]) {
    const { env, tailscale, run } = machine()
    const reset = () => tailscale.setConfig(count ? crowd(count) : {})
    const shared = () => {
      reset()
      return run("share", port)
    }
    const cases: [string, unknown[], () => unknown][] = [
      ["share", ["share", port], reset],
      ["unshare", ["unshare", port], shared],
      ["url", ["url", port], reset],
    ]
    if (count === 0) {
      cases.push(["share --qr", ["share", port, "--qr"], reset], ["list", ["list"], reset], ["prune", ["prune"], reset])
      cases.push(["check", ["check", "box"], reset])
    }
    const time = (program, args) =>
      elapsed(async () => {
        const { code, stderr } = await exec(program, args.map(String), { env })
        if (code !== 0) throw new Error(stderr)
      })
    for (const [name, args, prepare] of cases) {
      let calls = []
      const times = await interleaved(9, {
        async command() {
          await prepare()
          const before = tailscale.calls().length
          const total = await time("node", [cli, ...args])
          calls = tailscale.calls().slice(before)
          return total
        },
        node: () => time("node", [empty]),
        async calls() {
          await prepare()
          return elapsed(async () => {
            for (const call of calls) await time(tailscale.program, call.split(" "))
          })
        },
      })
      yield {
        name: `\`${name}\` beyond Node's start and its \`tailscale\` calls${count ? `, ${count} mappings` : ""}`,
        value: times.command - times.node - times.calls,
        unit: "ms",
        atMost: 60,
        detail: `${ms(times.command)} in all; Node ${ms(times.node)}; calls (${calls.length}) in turn ${ms(times.calls)}`,
      }
    }
  }
}

async function* firstRequest(): AsyncGenerator<Figure> {
  for (const host of hosts) {
    const home = temporaryFolder()
    const start = (settings, env?) => async () =>
      (await host.run({ plugins: ["tailshare"], home, env: { ...machine(settings).tailscale.env, ...env } }))
        .firstRequestMs
    const times = await interleaved(3, {
      off: start({}, { TAILSHARE_OFF: "1" }),
      working: start({}),
      hung: start({ daemon: "hung" }),
    })
    for (const state of ["working", "hung"]) {
      yield {
        name: `${host.name}: first request with Tailscale ${state}, against the plugin turned off`,
        value: times[state] / times.off,
        unit: "×",
        detail: `${ms(times[state])} and ${ms(times.off)}`,
      }
    }
  }
}
