import { spawn } from "node:child_process"
import { atEnd, built, exec, isolatedEnv, until } from "../support/sandbox.ts"

export const bridgeFile = built("mcp-bridge")
export const runtimes = ["node", "bun"]

export const HELLO = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } }
export const SESSIONLESS = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
  "io.modelcontextprotocol/clientInfo": HELLO.clientInfo,
}

/** `login`, `status` or `logout`, run to its end. */
export const command = (name, server, home, { args = [], input, runtime = "node" }: any = {}) =>
  exec(runtime, [bridgeFile, name, "--url", server.url, ...args], { env: isolatedEnv(home), input })

export const startBridge = (server, { args = [], runtime = "node", home, env }: any = {}) =>
  stdioClient(runtime, [bridgeFile, "--url", server.url, ...args], { ...isolatedEnv(home), ...env })

export async function connect(server, options = {}) {
  const client = startBridge(server, options)
  const { error } = await client.handshake()
  if (error) throw new Error(error.message)
  return client
}

/** A client with no manners of its own, so that a test sees every line as it was written. */
export function stdioClient(program, args, env) {
  const child = spawn(program, args, { env })
  atEnd(() => child.kill("SIGKILL"))
  const received = []
  const waiting = new Map()
  const exited = new Promise((resolve) => child.on("close", resolve))
  let [partial, stderr, lastId] = ["", "", 0]
  child.on("close", (code) => {
    for (const resolve of waiting.values()) resolve({ error: { message: `Exited ${code}: ${stderr.slice(-500)}` } })
  })
  child.stderr.on("data", (chunk) => (stderr += chunk))
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    const lines = chunk.split("\n")
    lines[0] = partial + lines[0]
    partial = lines.pop()
    for (const message of lines.map((line) => JSON.parse(line))) {
      received.push(message)
      if (!message.method) waiting.get(message.id)?.(message)
    }
  })

  const write = (text) => child.stdin.write(text)
  const send = (message) => write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  const request = (method, params?, id: string | number = ++lastId) =>
    new Promise<any>((resolve) => {
      waiting.set(id, resolve)
      send({ id, method, params })
    })
  return {
    pid: child.pid,
    received,
    write,
    send,
    request,
    stderr: () => stderr,
    call: (name, args = {}, _meta?) => request("tools/call", { name, arguments: args, _meta }),
    next: (method, skip = 0) => until(() => received.filter((message) => message.method === method)[skip]),
    async handshake(params = HELLO) {
      const answer = await request("initialize", params)
      if (answer.result) send({ method: "notifications/initialized" })
      return answer
    },
    /** Ends stdin, and resolves to the exit code. */
    end() {
      child.stdin.end()
      return exited
    },
  }
}

export const textOf = (answer) => answer.result?.content[0].text ?? answer
