import { describe, expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { temporaryFolder, write } from "../support/sandbox.ts"
import { app, machine } from "./machine.ts"
import { NAME, serving } from "./stand-in.ts"

const { port } = app()
const text = async (response) => (await response).text()
const FOREIGN = "http://127.0.0.1:9"

describe("share", () => {
  test("gives each app the root of its own port, and the same link again", async () => {
    const { run, tailscale, changes } = machine({ versionMismatch: true })
    expect(await run("share", port)).toEqual({ code: 0, stdout: `https://${NAME}:8443/\n`, stderr: "" })
    expect((await run("share", app().port)).stdout).toBe(`https://${NAME}:10000/\n`)
    expect((await run("share", app().port)).stdout).toBe(`https://${NAME}:8444/\n`)
    expect((await run("share", port)).stdout).toBe(`https://${NAME}:8443/\n`)
    expect(changes()).toHaveLength(3)
    expect(await text(tailscale.fetch(`https://${NAME}:8443/a?b=c`))).toBe("app /a?b=c")
  })

  test("mounts --path under 443 beside what is there, and takes --port", async () => {
    const { run, tailscale } = machine({ config: serving({ "443/": FOREIGN }) })
    expect((await run("share", port, "--path", "docs/")).stdout).toBe(`https://${NAME}/docs/\n`)
    expect((await run("share", port, "--port", 9443)).stdout).toBe(`https://${NAME}:9443/\n`)
    expect(await text(tailscale.fetch(`https://${NAME}/docs/x`))).toBe("app /x")
    expect(tailscale.config().Web[`${NAME}:443`].Handlers["/"]).toEqual({ Proxy: FOREIGN })
  })

  test("reaches a server bound to ::1 only", async () => {
    const { run, tailscale } = machine()
    const { stdout, stderr } = await run("share", app({ hostname: "::1" }).port)
    expect(stderr).toBe("")
    expect(await text(tailscale.fetch(stdout))).toBe("app /")
  })

  test("keeps the link when a server that was not there yet turns out to speak TLS", async () => {
    const { run, tailscale } = machine()
    const absent = app()
    await absent.stop()
    const early = await run("share", absent.port)
    expect(early).toMatchObject({ code: 0, stderr: expect.stringContaining(`Nothing listens on port ${absent.port}`) })

    const cwd = temporaryFolder()
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
    execFileSync("openssl", [...request.split(" "), "-keyout", "key", "-out", "cert"], { cwd, stdio: "ignore" })
    app({ port: absent.port, tls: { key: Bun.file(join(cwd, "key")), cert: Bun.file(join(cwd, "cert")) } })
    expect(await run("share", absent.port)).toEqual({ code: 0, stdout: early.stdout, stderr: "" })
    expect(await text(tailscale.fetch(early.stdout))).toBe("app /")
  })

  test("tells a refused host from an app that refuses everyone, or never answers", async () => {
    const { run } = machine()
    const stderrFor = async (fetch) => (await run("share", app({ fetch }).port)).stderr
    const picky = (request) => new Response("", { status: request.headers.get("host").includes("local") ? 200 : 400 })
    const stderrs = [picky, () => new Response("", { status: 403 }), () => new Promise(() => {})].map(stderrFor)
    expect(await Promise.all(stderrs)).toEqual([expect.stringContaining(`refuses requests for ${NAME}`), "", ""])
  })

  test("--qr draws on stderr only", async () => {
    const { stdout, stderr } = await machine().run("share", port, "--qr")
    expect(stdout).toBe(`https://${NAME}:8443/\n`)
    expect(stderr).toMatch(/^([█▀▄ ]{29,}\n){15,}$/)
  })

  test("concurrent shares get a port each, and the same app gets one", async () => {
    const { run, tailscale } = machine()
    const ports = [port, port, ...Array.from({ length: 4 }, () => app().port)]
    const links = (await Promise.all(ports.map((local) => run("share", local)))).map(({ stdout }) => stdout)
    const targets = links.map((link) => tailscale.config().Web[new URL(link).host].Handlers["/"].Proxy)
    expect(targets).toEqual(ports.map((local) => `http://localhost:${local}`))
    expect(new Set(links).size).toBe(5)
  })

  test("outlasts a lost race and a dead holder's lock", async () => {
    const { run, home } = machine({ races: 2 })
    write(home, { ".local/state/opencode-kit/tailshare/lock.v1/999999999": "" })
    expect(await run("share", port)).toEqual({ code: 0, stdout: `https://${NAME}:8443/\n`, stderr: "" })
  })

  test.each(['{"version":2,"mappings":[]}', "{"])("leaves the ledger %s as it is", async (content) => {
    const { run, home, changes } = machine()
    const file = ".local/state/opencode-kit/tailshare/ledger.json"
    write(home, { [file]: content })
    expect(await run("share", port)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(file) })
    expect(readFileSync(join(home, file), "utf8")).toBe(content)
    expect(changes()).toEqual([])
  })
})

describe("what others serve", () => {
  test("a funnelled port is left alone, and its public link is never given", async () => {
    const config = serving({ "443/": `http://localhost:${port}` }, { funnel: [443] })
    const { run, tailscale } = machine({ config })
    expect(await run("share", port, "--port", 443, "--path", "/a")).toMatchObject({ code: 1, stdout: "" })
    const moved = await run("share", port, "--path", "/a")
    expect(moved.stdout).toBe(`https://${NAME}:8443/a/\n`)
    expect(moved.stderr).toContain("Funnel is on for port 443")
    expect((await run("share", port)).stdout).toBe(`https://${NAME}:10000/\n`)
    expect(tailscale.config()).toMatchObject(config)
  })

  test("no mapping, forwarder, foreground port or listening program is replaced", async () => {
    const config = serving({ "443/a/": FOREIGN, "8443/": FOREIGN })
    config.TCP[10000] = { TCPForward: "127.0.0.1:9" }
    config.Foreground = { session: serving({ "8444/": `http://localhost:${port}` }) }
    const { run, tailscale, changes } = machine({ config, address: `127.71.${process.pid % 250}.2` })
    app({ hostname: tailscale.address, port: 8445 })
    for (const place of [[443, "--path", "/a"], [8443], [10000], [8444], [8445]]) {
      expect(await run("share", port, "--port", ...place)).toMatchObject({ code: 1, stdout: "" })
    }
    expect(changes()).toEqual([])
    expect((await run("share", port)).stdout).toBe(`https://${NAME}:8446/\n`)
    expect(tailscale.config()).toMatchObject(config)
  })

  test("a mapping that someone made for the same app is used, and stays theirs", async () => {
    const { run, changes } = machine({
      config: serving({ "80/": `http://localhost:${port}/api`, "443/": `http://127.0.0.1:${port}` }),
    })
    expect((await run("share", port)).stdout).toBe(`https://${NAME}/\n`)
    expect((await run("unshare", port)).code).toBe(1)
    expect(changes()).toEqual([])
  })
})

describe("when Tailscale cannot serve HTTPS", () => {
  test("with certificates off it is not even asked", async () => {
    const { run, tailscale, changes } = machine({ certificates: false })
    const { code, stdout, stderr } = await run("share", port)
    expect([code, stdout]).toEqual([0, `http://${NAME}:18080/\n`])
    expect(stderr).toContain("certificates are off")
    expect(changes().join()).not.toContain("--https")
    expect(await text(tailscale.fetch(stdout))).toBe("app /")
    expect((await run("share", port, "--path", "/a")).stdout).toBe(`http://${NAME}/a/\n`)
    expect((await run("unshare", port)).code).toBe(0)
    expect(tailscale.config()).toEqual({})
  })

  test.each(["waits", "waits silently", "exits", "fails"])("if serve %s, HTTP is used", async (consent) => {
    const { run, tailscale } = machine({ consent }, consent === "waits silently" ? { TAILSHARE_TIMEOUT: "5" } : {})
    const { code, stdout, stderr } = await run("share", port)
    expect([code, stdout]).toEqual([0, `http://${NAME}:18080/\n`])
    expect(stderr).toContain("plain HTTP")
    expect(await text(tailscale.fetch(stdout))).toBe("app /")
  })

  test.each([
    [{ isOperator: false }, "sudo tailscale set --operator=$USER"],
    [{ magicDns: false }, "MagicDNS is off"],
  ])("with %j, the bare address is offered only if the server listens there", async (settings, cause) => {
    const { run, tailscale } = machine(settings)
    const stderr = expect.stringContaining(cause)
    expect(await run("share", port)).toEqual({ code: 1, stdout: "", stderr })
    const both = app()
    app({ hostname: tailscale.address, port: both.port })
    const stdout = `http://${tailscale.address}:${both.port}/\n`
    expect(await run("share", both.port)).toEqual({ code: 0, stdout, stderr })
  })

  test("a server on the tailnet address alone gets a direct link", async () => {
    const { run, tailscale, changes } = machine()
    const direct = app({ hostname: tailscale.address })
    expect(await text(fetch((await run("share", direct.port)).stdout))).toBe("app /")
    expect(changes()).toEqual([])
  })
})

test.each([
  ["missing", {}, { TAILSHARE_TAILSCALE: join(temporaryFolder(), "tailscale") }, "ENOENT"],
  ["down", { daemon: "down" }, {}, "doesn't appear to be running"],
  ["hung", { daemon: "hung" }, { TAILSHARE_TIMEOUT: "0.2" }, "did not answer"],
  ["stopped", { backend: "Stopped" }, {}, "tailscale up"],
  ["logged out", { backend: "NeedsLogin" }, {}, "logged out"],
  ["unapproved", { backend: "NeedsMachineAuth" }, {}, "not yet approved"],
  ["opening its window", {}, { TAILSHARE_TAILSCALE: "true" }, "cannot read"],
])("with Tailscale %s: the loopback URL, the cause and exit 2", async (_, settings, env, cause) => {
  const { run } = machine(settings, env)
  const failure = { code: 2, stdout: `http://127.0.0.1:${port}\n`, stderr: expect.stringContaining(cause) }
  expect(await Promise.all([run("share", port), run("url", port)])).toEqual([failure, failure])
})

test("url changes nothing, and says when its link is not live", async () => {
  const { run, changes } = machine()
  const before = await run("url", port, "--path", "/a")
  expect(before.stderr).toContain(`not live yet. Run: tailshare share ${port} --path /a`)
  expect(changes()).toEqual([])
  expect((await run("share", port, "--path", "/a")).stdout).toBe(before.stdout)
  expect(await run("url", port, "--path", "/a")).toEqual({ code: 0, stdout: before.stdout, stderr: "" })
})

test("bad arguments are refused before Tailscale is called", async () => {
  const { run, tailscale } = machine()
  for (const args of [["0"], ["65536"], ["80x"], [port, "--path", "/a/../b"], [port, "--port", ""]]) {
    expect(await run("share", ...args)).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/is not a/),
    })
  }
  expect(tailscale.calls()).toEqual([])
})
