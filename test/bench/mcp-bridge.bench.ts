// The bridge beside mcp-remote, both on Node, against one server made of the official SDK.
import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { bridgeFile, HELLO, stdioClient } from "../bridge/client.ts"
import { sdkServer } from "../bridge/sdk-server.ts"
import { exec, isolatedEnv, kit } from "../support/sandbox.ts"
import { elapsed, type Figure, interleaved, ms, runProcess } from "./measure.ts"

const peerFile = join(dirname(require.resolve("mcp-remote/package.json")), "dist", "proxy.js")
const env = isolatedEnv()

const launchers = (url) => ({
  bridge: () => stdioClient("node", [bridgeFile, "--url", url], env),
  peer: () => stdioClient("node", [peerFile, url, "--transport", "http-only", "--silent"], env),
})

const each = (contenders, measure) =>
  Object.fromEntries(Object.entries(contenders).map(([name, value]) => [name, () => measure(value)])) as any

async function succeed(pending) {
  const answer = await pending
  if (!answer.result || answer.result.isError) throw new Error(JSON.stringify(answer).slice(0, 500))
}

const speedUp = (name, { bridge, peer }, atLeast, more = ""): Figure => ({
  name,
  value: peer / bridge,
  unit: "×",
  atLeast,
  detail: `${bridge.toFixed(2)} ms against ${peer.toFixed(2)} ms${more}`,
})

const search = (text) => (client) => succeed(client.call("search", { text }))
const workloads = [
  ["a small call", 300, search("hello")],
  ["a 100 kB call", 120, search("héllo ".repeat(15_000))],
  ["a 1 MB call", 60, search("héllo ".repeat(150_000))],
  ["50 calls at once", 8, (client) => Promise.all(Array.from({ length: 50 }, () => search("hello")(client)))],
  ["a list of 200 tools", 15, (client) => succeed(client.request("tools/list"))],
] as const

export default async function* (): AsyncGenerator<Figure> {
  const { url } = await sdkServer()
  const launch = await interleaved(9, {
    ...each(launchers(url), async (start) => {
      const began = performance.now()
      const client = start()
      await succeed(client.request("initialize", HELLO))
      const took = performance.now() - began
      await client.end()
      return took
    }),
    node: () => runProcess("node", ["-e", ""], { env }).ms,
  })
  yield speedUp("Launch to first answer: faster than mcp-remote", launch as any, 2, `; Node alone ${ms(launch.node)}`)

  for (const json of [false, true]) {
    const server = await sdkServer({ json, extraTools: 196 })
    const { bridge, peer } = launchers(server.url)
    const clients = { bridge: bridge(), peer: peer(), direct: directClient(server.url) }
    for (const client of Object.values(clients)) await succeed(client.handshake())
    const kind = json ? "JSON" : "SSE"
    for (const [index, [name, rounds, work]] of workloads.entries()) {
      const times = await interleaved(
        rounds,
        each(clients, (client) => elapsed(() => work(client))),
      )
      yield speedUp(
        `${kind}, ${name}: faster than mcp-remote`,
        times as any,
        1,
        `; no relay ${times.direct.toFixed(2)} ms`,
      )
      if (process.platform !== "linux" || (index > 0 && index < workloads.length - 1)) continue
      const [ours, theirs] = [clients.bridge, clients.peer].map(({ pid }) => peakMegabytes(pid))
      yield {
        name: `${kind}, peak memory after ${index === 0 ? "small calls" : "all of these"}, against mcp-remote`,
        value: ours / theirs,
        unit: "×",
        atMost: 1,
        detail: `${ours.toFixed(0)} MB against ${theirs.toFixed(0)} MB`,
      }
    }
    await Promise.all([clients.bridge.end(), clients.peer.end()])
  }

  const commands = await interleaved(7, {
    node: () => runProcess("node", ["-e", ""], { env }).ms,
    "--help": () => runProcess("node", [bridgeFile, "--help"], { env }).ms,
    status: () => timeCommand(() => exec("node", [bridgeFile, "status", "--url", url], { env })),
    "bridge add": () => timeCommand(() => kit(["bridge", "add", "desk"], { env: isolatedEnv() })),
  })
  for (const name of ["--help", "status", "bridge add"]) {
    yield { name: `\`${name}\`, beyond Node's start`, value: commands[name] - commands.node, unit: "ms" }
  }
}

/** The floor: the same requests over HTTP from this process. */
function directClient(url) {
  const headers = new Headers({ "content-type": "application/json", accept: "application/json, text/event-stream" })
  let id = 0
  async function request(method, params?) {
    const body = JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })
    const response = await fetch(url, { method: "POST", headers, body })
    if (method === "initialize") headers.set("mcp-session-id", response.headers.get("mcp-session-id"))
    const text = await response.text()
    return JSON.parse(text.slice(text.indexOf("{")))
  }
  return {
    request,
    handshake: () => request("initialize", HELLO),
    call: (name, args) => request("tools/call", { name, arguments: args }),
  }
}

function timeCommand(run) {
  return elapsed(async () => {
    const { code, stderr } = await run()
    if (code !== 0) throw new Error(stderr.slice(-500))
  })
}

function peakMegabytes(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024
}
