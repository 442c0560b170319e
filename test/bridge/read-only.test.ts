import { expect, test } from "bun:test"
import { until } from "../support/sandbox.ts"
import { connect, SESSIONLESS, startBridge, textOf } from "./client.ts"
import { sdkServer } from "./sdk-server.ts"
import { failing, standIn } from "./stand-in.ts"

const args = ["--read-only"]
const names = ({ result }) => result.tools.map(({ name }) => name)

test.each(["sessions", "2026"])("%s: only read-only tools are listed or run", async (era) => {
  const server = await sdkServer({ era })
  const _meta = era === "2026" ? SESSIONLESS : undefined
  const client = await (_meta ? startBridge : connect)(server, { args })
  expect((await client.call("send", { text: "a" }, _meta)).error.message).toContain("--read-only")
  expect(textOf(await client.call("search", { text: "a" }, _meta))).toBe("found a")
  expect(names(await client.request("tools/list", { _meta }))).toEqual(["search"])
  await client.end()
  expect(server.seen.sent).toEqual([])
})

test("no other way of asking runs a tool that may write", async () => {
  const server = await standIn({ pageSize: 1 })
  server.tools.push({ name: "send", annotations: { readOnlyHint: true } } as any)
  server.tools.push({ name: "vague", annotations: { readOnlyHint: "true" } } as any)
  const client = await connect(server, { args })
  expect(textOf(await client.call("search", { text: "last page" }))).toBe("search last page")
  for (const name of ["send", "archive", "vague", "SEARCH", "unknown", ["search"], undefined]) {
    expect((await client.call(name, { text: name })).error.code).toBe(-32602)
  }
  const call = { jsonrpc: "2.0", method: "tools/call", params: { name: "send", arguments: { text: "b" } } }
  client.send(call)
  client.write(`${JSON.stringify([{ ...call, id: "batched" }])}\n`)
  expect(await until(() => client.received.find(Array.isArray))).toMatchObject([{ error: { code: -32602 } }])
  await client.end()
  expect(server.received("tools/call")).toHaveLength(1)
})

test("a tool that stops being read-only is refused, and so is any while the list cannot be had", async () => {
  const server = await standIn()
  const client = await connect(server, { args })
  const mark = (readOnlyHint) => (server.tools[2].annotations.readOnlyHint = readOnlyHint)
  const search = (text) => client.call("search", { text })
  await search("first")

  mark(false)
  server.forgetSessions()
  expect((await search("after a restart")).error.message).toContain("--read-only")

  mark(true)
  await until(() => server.push({ method: "notifications/tools/list_changed" }))
  await client.next("notifications/tools/list_changed")
  server.fault = failing("tools/list", "crash", 2)
  expect((await search("without a list")).error.message).toContain("HTTP 500")
  await search("last")
  await client.end()
  expect(server.executed).toEqual(["first", "last"])
})
