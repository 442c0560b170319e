import { describe, expect, test } from "bun:test"
import { spawn } from "node:child_process"
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { atEnd, isolatedEnv, temporaryFolder, until } from "../support/sandbox.ts"
import { bridgeFile, command, connect, runtimes, startBridge, textOf } from "./client.ts"
import { sdkServer } from "./sdk-server.ts"
import { failing, standIn } from "./stand-in.ts"

const paste = (server, home, input = "good-token\n") =>
  command("login", server, home, { args: ["--token-stdin"], input })
const storedFiles = (home) => [...new Bun.Glob("**/*.json").scanSync({ cwd: home, dot: true, absolute: true })]

/** Runs `login`, with `browser` in the user's place. */
async function signIn(server, home, { args = [], runtime = "node", browser = (page) => fetch(page) }: any = {}) {
  const child = spawn(runtime, [bridgeFile, "login", "--url", server.url, ...args], { env: isolatedEnv(home) })
  atEnd(() => child.kill("SIGKILL"))
  let output = ""
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk))
  const exited = new Promise((resolve) => child.on("close", resolve))
  await browser(await until(() => /^(http.*)\n/m.exec(output)?.[1]))
  return { code: await exited, output }
}

describe("OAuth", () => {
  test.each([
    [{ resourceMetadata: true, wwwAuthenticate: true, expiresIn: true }, "node"],
    [{ resourceMetadata: true, wwwAuthenticate: false, expiresIn: false }, "bun"],
    [{ resourceMetadata: false, wwwAuthenticate: true, expiresIn: false }, "node"],
    [{ resourceMetadata: false, wwwAuthenticate: false, expiresIn: true }, "node"],
  ])("signs in to %j on %s", async (switches, runtime) => {
    const [server, home] = [await standIn({ needsToken: true, ...switches }), temporaryFolder()]
    const login = await signIn(server, home, { runtime })
    expect(login.code).toBe(0)
    expect(server.oauth.scopes).toEqual(["read write"])
    const status = await command("status", server, home, { args: ["--json"], runtime })
    const { ready, credential } = JSON.parse(status.stdout)
    expect([status.code, ready, "expiresAt" in credential]).toEqual([0, true, switches.expiresIn])
    expect(statSync(credential.file).mode & 0o777).toBe(0o600)
    expect(login.output + status.stdout).not.toContain("access-")
    expect(server.liveSessions.size).toBe(0)
  })

  test("--read-only asks for the read scope, and a reply with another state is ignored", async () => {
    const server = await standIn({ needsToken: true })
    const browser = async (page) => {
      const callback = new URL(page).searchParams.get("redirect_uri")
      expect((await fetch(`${callback}?code=other&state=other`)).status).toBe(400)
      await fetch(page)
    }
    expect((await signIn(server, temporaryFolder(), { args: ["--read-only"], browser })).code).toBe(0)
    expect(server.oauth.scopes).toEqual(["read"])
  })

  test("a refusal or an unsafe token endpoint stores nothing", async () => {
    const [server, home] = [await standIn({ needsToken: true }), temporaryFolder()]
    server.oauth.approves = false
    expect(await signIn(server, home)).toMatchObject({ code: 1, output: expect.stringContaining("access_denied") })
    server.oauth.overrides = { token_endpoint: server.url.replace("127.0.0.1", "0.0.0.0") }
    expect((await command("login", server, home)).stderr).toContain("neither HTTPS nor on loopback")
    expect(storedFiles(home)).toEqual([])
  })

  test("a refresh token is used once for many calls, until the server withdraws it", async () => {
    const [server, home] = [
      await standIn({ needsToken: true, refreshTokens: true, allowGet: false }),
      temporaryFolder(),
    ]
    await signIn(server, home)
    const client = await connect(server, { home })
    for (const round of [1, 2]) {
      await client.request("ping")
      server.tokens.clear()
      const answers = await Promise.all(["a", "b", "c"].map((text) => client.call("send", { text })))
      expect([answers.map(textOf), server.oauth.refreshes]).toEqual([["send a", "send b", "send c"], round])
    }
    server.tokens.clear()
    server.oauth.revokeRefreshTokens()
    expect((await client.call("send", { text: "d" })).error.message).toContain("opencode-mcp-bridge login")
    await client.end()
  })
})

test("an expired token says what to do, and a running bridge follows login and logout", async () => {
  const [server, home] = [await standIn({ needsToken: true, restErrors: true }), temporaryFolder()]
  expect((await paste(server, home, "\uFEFFBearer good-token \r\n\r\n")).code).toBe(0)
  const client = await connect(server, { home })
  await client.request("ping")
  server.tokens = new Set(["new-token"])
  const { error } = await client.call("send", { text: "a" })
  expect(error.message).toContain("Token expired: Bearer [token]")
  expect(error.message).toContain(`opencode-mcp-bridge login --url ${server.url}`)
  expect(server.received("tools/call")).toHaveLength(1)
  expect(await command("status", server, home)).toMatchObject({ code: 1, stdout: expect.stringContaining("expired") })

  await paste(server, home, "new-token")
  expect(textOf(await client.call("send", { text: "b" }))).toBe("send b")
  server.fault = failing("tools/call", "forbidden")
  expect((await client.call("send", { text: "c" })).error.message).toContain("may lack the scope")

  expect((await command("logout", server, home)).stdout).toContain("Deleted")
  expect((await client.call("send", { text: "d" })).error.message).toContain("HTTP 401")
  await client.end()
  expect(JSON.stringify(client.received) + client.stderr()).not.toMatch(/(good|new)-token/)
  expect(storedFiles(home)).toEqual([])
})

test("a token that is malformed or refused leaves the stored one alone", async () => {
  const [server, home] = [await standIn({ needsToken: true }), temporaryFolder()]
  await paste(server, home)
  for (const input of ["", "secret one", Buffer.from("secret", "utf16le"), "secret".repeat(4000), "secret"]) {
    const { code, stderr } = await paste(server, home, input as string)
    expect([code, stderr.includes("secret")]).toEqual([1, false])
  }
  expect((await command("status", server, home)).code).toBe(0)
})

test.each(runtimes)("on %s, a token goes to its own endpoint and nowhere else", async (runtime) => {
  const [server, other, home] = [await standIn(), await standIn(), temporaryFolder()]
  await paste(server, home)
  const proxy = new URL(other.url).origin
  const client = await connect(server, { home, runtime, env: { HTTP_PROXY: proxy, http_proxy: proxy } })
  Object.assign(server, { fault: failing("tools/call", "redirect"), redirectTo: other.url })
  expect((await client.call("send", { text: "a" })).error.message).toContain("not followed")
  expect(server.requests.at(-1).headers.authorization).toBe("Bearer good-token")
  expect(other.requests).toEqual([])
  await client.end()

  await (await connect(other, { home, runtime })).end()
  expect(other.requests.some(({ headers }) => headers.authorization)).toBe(false)
})

test("no token is stored for plain HTTP beyond loopback", async () => {
  const [server, home] = [await standIn(), temporaryFolder()]
  const { code, stderr } = await paste({ url: server.url.replace("127.0.0.1", "0.0.0.0") }, home)
  expect([code, server.requests, storedFiles(home)]).toEqual([1, [], []])
  expect(stderr).toContain("plain HTTP")
})

test("a file that is newer, damaged or another endpoint's is neither used, quoted nor overwritten", async () => {
  const [server, other, home, otherHome] = [await standIn(), await standIn(), temporaryFolder(), temporaryFolder()]
  await Promise.all([paste(server, home), paste(other, otherHome)])
  const [file] = storedFiles(home)
  const good = readFileSync(file, "utf8")
  const client = startBridge(server, { home })
  for (const [damage, cause] of [
    [() => writeFileSync(file, good.replace('"version": 1', '"version": 2')), "newer bridge"],
    [() => writeFileSync(file, good.replace('"good-token"', "good-token")), "Invalid JSON"],
    [() => copyFileSync(storedFiles(otherHome)[0], file), "not a credential for"],
  ] as const) {
    damage()
    const before = readFileSync(file, "utf8")
    const { error } = await client.handshake()
    expect(error.message).toContain(cause)
    expect(error.message).not.toContain("good-token")
    expect((await paste(server, home)).code).toBe(1)
    expect(readFileSync(file, "utf8")).toBe(before)
  }
  await client.end()
})

test("status knows a server of 2026-07-28 alone, and one that is down", async () => {
  expect(await command("status", await sdkServer({ era: "2026" }), temporaryFolder())).toMatchObject({ code: 0 })
  const server = await standIn()
  await server.stop()
  for (const name of ["status", "login"]) {
    const { code, stdout, stderr } = await command(name, server, temporaryFolder())
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("Cannot reach")])
  }
})
