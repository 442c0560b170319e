import { describe, expect, test } from "bun:test"
import * as fc from "fast-check"
import { until } from "../support/sandbox.ts"
import { connect, runtimes, startBridge, textOf } from "./client.ts"
import { failing, standIn } from "./stand-in.ts"

const LOSES_THE_ANSWER = ["reset", "restart", "cut", "empty", "accepted", "crash", "html", "garbage", "wrongId"]

describe.each(runtimes)("on %s", (runtime) => {
  test("a call whose answer is lost is reported and never sent again; a listing is", async () => {
    const server = await standIn()
    const client = await connect(server, { runtime })
    for (const fault of LOSES_THE_ANSWER) {
      server.fault = failing("tools/list", fault)
      expect((await client.request("tools/list")).result.tools).toHaveLength(3)
      server.fault = failing("tools/call", fault)
      expect((await client.call("send", { text: fault })).error.message).toContain("may have been carried out")
    }
    await client.end()
    expect(server.executed).toEqual(LOSES_THE_ANSWER)
  })

  test("1,000 calls with restarts and cut streams: each is answered once, and none runs twice", async () => {
    const server = await standIn({ resumable: true })
    const client = await connect(server, { runtime })
    const kinds = [...LOSES_THE_ANSWER, "drop", "cutTwice", "twice", "unended", "forget", "outage"]
    const dice = await fc.sample(fc.noBias(fc.nat(kinds.length * 10)), { seed: 8, numRuns: 10_000 })
    let outage: Promise<void> | undefined
    server.fault = () => {
      const kind = kinds[dice.pop()]
      server.sse = dice.length % 2 === 0
      if (kind === "forget") server.forgetSessions()
      else if (kind === "outage") outage ??= restartSlowly()
      else return kind
    }
    const restartSlowly = async () => {
      await server.stop()
      await Bun.sleep(5)
      await server.start()
      outage = undefined
    }

    const answers = []
    let count = 0
    const caller = async () => {
      while (count < 1000) {
        const text = count++
        answers[text] = await client.call("send", { text })
        await outage
      }
    }
    await Promise.all(Array.from({ length: 8 }, caller))
    expect(await client.end()).toBe(0)

    expect(client.received.map(({ id }) => id).sort((a, b) => a - b)).toEqual([...Array(1001).keys()].map((n) => n + 1))
    const executed = new Set(server.executed)
    expect(executed.size).toBe(server.executed.length)
    for (const [text, answer] of answers.entries()) {
      if (answer.result) expect(textOf(answer)).toBe(`send ${text}`)
      else if (executed.has(text)) expect(answer.error.message).toContain("may have been carried out")
    }
    expect(answers.filter(({ result }) => result).length).toBeGreaterThan(600)
    expect(server.received("initialize").length).toBeGreaterThan(8)
  })
})

test.each([{ lostSessionStatus: 404 }, { lostSessionStatus: 400, restErrors: true }])(
  "%j: one new session serves every waiting call, with the old one's settings",
  async (switches) => {
    const server = await standIn(switches)
    const client = await connect(server)
    await client.request("logging/setLevel", { level: "debug" })
    for (const uri of ["a:1", "a:2"]) await client.request("resources/subscribe", { uri })
    await client.request("resources/unsubscribe", { uri: "a:1" })
    server.forgetSessions()
    const texts = [...Array(20).keys()]
    const answers = await Promise.all(texts.map((text) => client.call("send", { text })))
    expect(answers.map(textOf)).toEqual(texts.map((text) => `send ${text}`))
    expect(server.executed).toHaveLength(20)
    const [first, second, ...more] = server.received("initialize").map(({ message }) => message.params)
    expect([second, more]).toEqual([first, []])
    expect(server.received("logging/setLevel")).toHaveLength(2)
    expect(server.received("resources/subscribe").map(({ message }) => message.params.uri)).toEqual([
      "a:1",
      "a:2",
      "a:2",
    ])
    await client.end()
    expect(client.received).toHaveLength(25)
  },
)

test("a 404 from a session that still lives is the call's answer", async () => {
  const server = await standIn()
  const client = await connect(server)
  server.fault = failing("tools/call", "notFound")
  expect((await client.call("send", { text: "a" })).error.message).toBe("No such chat")
  expect(server.executed).toEqual(["a"])
  await client.end()
})

test("a cut stream with event ids is resumed, and a doubled or unended answer is passed on once", async () => {
  const server = await standIn({ resumable: true })
  const client = await connect(server)
  const faults = ["cut", "cutTwice", "twice", "unended"]
  for (const fault of faults) {
    server.fault = failing("tools/call", fault)
    expect(textOf(await client.call("send", { text: fault }))).toBe(`send ${fault}`)
  }
  await client.end()
  expect(server.executed).toEqual(faults)
  expect(client.received).toHaveLength(5)
})

test.each(runtimes)("on %s, a server that is down is named, and is used again once it is up", async (runtime) => {
  const server = await standIn()
  await server.stop()
  const client = startBridge(server, { runtime })
  const { error } = await client.handshake()
  expect(error.message).toContain(server.url)
  expect(error.message).toContain("nothing was sent. Start it")
  await server.start()
  await client.handshake()
  expect(textOf(await client.call("send", { text: "a" }))).toBe("send a")
  await client.end()
})

test("a server that stays silent is given up on, and its late answer is dropped", async () => {
  const server = await standIn()
  const client = startBridge(server, { args: ["--timeout", "0.3"] })
  server.fault = () => "hold"
  expect((await client.handshake()).error.message).toContain("silent for 0.3 s")
  for (const finish of server.held) finish()
  await client.end()
  expect(client.received).toHaveLength(1)
})

test("a cancelled call is not sent into the session that follows", async () => {
  const server = await standIn()
  const client = await connect(server)
  await client.request("ping")
  server.forgetSessions()
  server.fault = failing("initialize", "hold")
  client.send({ id: "gone", method: "tools/call", params: { name: "send", arguments: { text: "a" } } })
  await until(() => server.held.length > 0)
  client.send({ method: "notifications/cancelled", params: { requestId: "gone" } })
  await until(() => server.received("notifications/cancelled").length > 0)
  server.held[0]()
  await client.call("send", { text: "b" })
  await client.end()
  expect(server.executed).toEqual(["b"])
})
