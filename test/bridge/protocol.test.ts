import { describe, expect, test } from "bun:test"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { exec, isolatedEnv, until } from "../support/sandbox.ts"
import { bridgeFile, connect, HELLO, runtimes, SESSIONLESS, startBridge, textOf } from "./client.ts"
import { sdkServer } from "./sdk-server.ts"
import { failing, standIn } from "./stand-in.ts"

describe("between the official client and server", () => {
  test.each([
    [{ era: "sessions" }, "legacy"],
    [{ era: "sessions", json: true }, "legacy"],
    [{ era: "stateless" }, "legacy"],
    [{ era: "2026" }, "modern"],
  ])("%j", async (settings, era) => {
    const server = await sdkServer(settings)
    const client = new Client(HELLO.clientInfo, { versionNegotiation: { mode: era === "modern" ? "auto" : "legacy" } })
    const args = [bridgeFile, "--url", server.url]
    await client.connect(new StdioClientTransport({ command: "node", args, env: isolatedEnv() }))
    expect(client.getProtocolEra()).toBe(era)
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["search", "send", "open", "wait"])
    const text = "naïve \u2028 👋\r\n"
    expect(textOf({ result: await client.callTool({ name: "send", arguments: { text } }) })).toBe(`sent ${text}`)
    await client.close()
    expect(server.seen.sent).toEqual([text])
  })
})

describe.each(runtimes)("on %s", (runtime) => {
  test.each(["sessions", "2026"])("%s: streams, overtakes and cancels", async (era) => {
    const server = await sdkServer({ era })
    const _meta = era === "2026" ? SESSIONLESS : undefined
    const client = await (_meta ? startBridge : connect)(server, { runtime })
    client.send({ id: "slow", method: "tools/call", params: { name: "wait", _meta: { ..._meta, progressToken: "p" } } })
    await client.next("notifications/progress")
    expect(textOf(await client.call("search", { text: "a" }, _meta))).toBe("found a")
    client.send({ method: "notifications/cancelled", params: { requestId: "slow" } })
    await until(() => server.seen.cancelled === 1)
    expect(await client.end()).toBe(0)
    expect(client.received.filter(({ id }) => id === "slow")).toEqual([])
    expect(server.sessions.size).toBe(0)
  })

  test("the end of stdin answers what is open, and exits", async () => {
    const server = await standIn()
    const client = await connect(server, { runtime })
    server.fault = failing("tools/call", "hold")
    const answer = client.call("send", { text: "a" })
    await until(() => server.held.length > 0)
    expect(await client.end()).toBe(0)
    expect((await answer).error.message).toContain("may have been carried out")
    expect(server.liveSessions.size).toBe(0)
  })
})

test("2026-07-28: marked arguments become headers, and the server's own errors come through", async () => {
  const client = startBridge(await sdkServer({ era: "2026" }))
  for (const chat of ["plain", " Zoë\r\nX-Evil: 1", "", "=?base64?YQ==?="]) {
    expect(textOf(await client.call("open", { chat }, SESSIONLESS))).toBe(`opened ${chat}`)
  }
  expect((await client.request("no/such", { _meta: SESSIONLESS })).error.code).toBe(-32601)
  expect((await client.handshake()).error).toMatchObject({ code: -32022, data: { supported: ["2026-07-28"] } })
  await client.end()
})

test("a probe for 2026-07-28 fails cleanly on an older server, and the handshake follows", async () => {
  const client = startBridge(await standIn({ restErrors: true }))
  expect((await client.request("server/discover", { _meta: SESSIONLESS })).error.message).toContain("HTTP 400")
  expect((await client.handshake()).result.protocolVersion).toBe("2025-06-18")
  await client.end()
})

test.each([
  { sessions: true, sse: true, allowGet: true, revision: "2025-11-25" },
  { sessions: true, sse: false, allowGet: false, revision: "2025-03-26" },
  { sessions: false, sse: true, allowGet: false, revision: "2025-06-18" },
  { sessions: false, sse: false, allowGet: true, revision: "2025-06-18" },
])("a whole conversation piped in at once, to %j", async (switches) => {
  const server = await standIn(switches)
  const input = [
    { id: 0, method: "initialize", params: HELLO },
    { method: "notifications/initialized" },
    { id: "0", method: "tools/call", params: { name: "send", arguments: { text: "a" } } },
  ].map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }))
  const client = startBridge(server)
  client.write(`\uFEFF${input.join("\r\n\r\n")}\r\n`)
  await until(() => client.received.length === 2)
  expect(await client.end()).toBe(0)
  expect(client.received.map(({ id }) => id)).toEqual([0, "0"])
  expect(textOf(client.received[1])).toBe("send a")
  expect(client.stderr()).toBe("")
  expect(server.requests.some(({ headers }) => headers.authorization)).toBe(false)
})

test("bad lines and batches are answered, and the bridge goes on", async () => {
  const client = await connect(await standIn({ revision: "2025-03-26" }))
  const ping = (id) => ({ jsonrpc: "2.0", id, method: "ping" })
  const lines = ["motd", "[]", '{"id":"old","method":"ping"}', JSON.stringify([ping("a"), 7, ping("b")])]
  for (const [index, line] of [...lines, "x".repeat(64 * 2 ** 20 + 1)].entries()) {
    client.write(`${line}\n`)
    await until(() => client.received[index + 1])
  }
  expect(client.received.slice(1)).toMatchObject([
    { id: null, error: { code: -32700 } },
    { id: null, error: { code: -32600 } },
    { id: "old", error: { code: -32600 } },
    [{ id: "a", result: {} }, { error: { code: -32600 } }, { id: "b", result: {} }],
    { id: null, error: { message: "The message is over 64 MiB." } },
  ])
  expect((await client.request("ping")).result).toEqual({})
  await client.end()
})

test("the server's requests reach the client, and an answer never lands in a later session", async () => {
  const server = await standIn()
  const client = await connect(server)
  const ask = async (count) => {
    await until(() => server.push({ id: 0, method: "roots/list" }))
    return (await client.next("roots/list", count)).id
  }
  const stale = await ask(0)
  server.restart()
  await client.request("ping")
  const [fresh, withdrawn] = [await ask(1), "w"]
  client.send({ id: stale, result: { from: "stale" } })
  client.send({ id: fresh, result: { from: "fresh" } })
  const [session] = server.liveSessions.keys()
  const answers = () => server.requests.filter(({ message }) => message?.result)
  await until(() => answers().length === 2)
  const delivered = answers().filter(({ headers }) => headers["mcp-session-id"] === session)
  expect(delivered.map(({ message }) => message)).toEqual([{ jsonrpc: "2.0", id: 0, result: { from: "fresh" } }])

  server.push({ id: withdrawn, method: "roots/list" })
  server.push({ method: "notifications/cancelled", params: { requestId: withdrawn } })
  const { id } = await client.next("roots/list", 2)
  expect((await client.next("notifications/cancelled")).params.requestId).toBe(id)
  await client.end()
})

test("a bad option is a usage error that repeats no password", async () => {
  const { url } = await standIn()
  for (const args of [
    ["--url", url.replace("//", "//me:hunter2@")],
    ["--url", url.replace("http://", "")],
    ["--url", url, "--timeout", "soon"],
  ]) {
    const { code, stdout, stderr } = await exec("node", [bridgeFile, ...args], { env: isolatedEnv() })
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" })
    expect(stderr).toContain(`${args.at(-2)} must`)
    expect(stderr).not.toContain("hunter2")
  }
})
