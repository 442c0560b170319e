import { beforeAll, describe, expect, test } from "bun:test"
import { existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import { hosts } from "../support/host.ts"
import { temporaryFolder, until, write } from "../support/sandbox.ts"
import { app } from "./machine.ts"
import { NAME, serving, standIn } from "./stand-in.ts"

const HINT = "run `tailshare share <port>`"
const MAPPED = serving({ "9443/": "http://localhost:5173" })
const VITE = "  \x1b[32m➜\x1b[39m  \x1b[1mLocal\x1b[22m:   \x1b[36mhttp://localhost:\x1b[1m5173\x1b[22m/\x1b[39m\n"
const ENV_FILE = "API=http://localhost:3000\r\nAPP=http://127.0.0.1:5173/a?b=1\r\n"
const files = { "vite.txt": VITE, "settings.txt": ENV_FILE }

/** On a busy machine the first probe may be too late for the first session. */
const sessionWithHint = (project) =>
  until(async () => {
    const session = await project.session()
    return (await session.prompt("hello")).first.system.includes(HINT) && session
  }, 90_000)

describe.each(hosts)("$name", (host) => {
  const tailscale = standIn({ config: MAPPED })
  const home = temporaryFolder()
  let server
  let project
  let session
  const shell = async (command) => (await session.prompt("go", [host.call.shell(command)])).results[0]

  beforeAll(async () => {
    const absent = "#!/bin/sh\nexit 127\n"
    const noRuntimes = write(temporaryFolder(), { node: absent, bun: absent })
    const PATH = `${noRuntimes}:${tailscale.env.PATH}`
    const env = { PATH, TAILSHARE_TIMEOUT: "30", __VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS: "mine.test" }
    server = await host.start({ home, env })
    const bunFiles = {
      ".env": "TAILSHARE_TAILSCALE=/missing\n",
      "bunfig.toml": 'preload = ["./preload.js"]\n',
      "preload.js": 'require("fs").writeFileSync("preloaded", "")\n',
    }
    project = await server.open({ plugins: ["tailshare"], files: { ...files, ...bunFiles } })
    session = await sessionWithHint(project)
  }, 120_000)

  test("the single file brings a command that needs no Node or Bun, and its share is seen at once", async () => {
    const { port } = app()
    const echo = `echo http://localhost:${port}/x`
    expect(await shell(echo)).toContain(`http://localhost:${port}/x (local-only; run: tailshare share ${port})`)
    rmSync(join(home, ".cache", "opencode-kit"), { recursive: true })
    const result = await shell(`tailshare share ${port} && ${echo}`)
    expect(result).toStartWith(`https://${NAME}:8443/\n`)
    expect(result).toContain(`http://localhost:${port}/x -> https://${NAME}:8443/x`)
    expect(await (await tailscale.fetch(`https://${NAME}:8443/x`)).text()).toBe("app /x")
    expect(existsSync(join(project.dir, "preloaded"))).toBe(false)
  })

  test("output stays byte for byte, and lines follow it after a shell tool only", async () => {
    const { results } = await session.prompt("go", [
      host.call.shell("cat settings.txt vite.txt"),
      host.call.read(join(project.dir, "settings.txt")),
    ])
    expect(results[0]).toStartWith(ENV_FILE + VITE)
    expect(results[0].split("\n").slice(-3)).toEqual([
      "http://localhost:3000 (local-only; run: tailshare share 3000)",
      `http://127.0.0.1:5173/a?b=1 -> https://${NAME}:9443/a?b=1`,
      `http://localhost:5173/ -> https://${NAME}:9443/`,
    ])
    expect(results[1]).toContain("http://127.0.0.1:5173")
    expect(results[1]).not.toMatch(/local-only|ts\.net/)
  })

  test("the shell gets Vite's variable, and output with no link costs no call", async () => {
    const calls = tailscale.calls().length
    expect(await shell("echo $__VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS https://example.org")).toContain(
      `mine.test,${NAME} `,
    )
    expect(tailscale.calls()).toHaveLength(calls)
  })

  test.if(host.major === 1)("links in prose are rewritten, outside code", async () => {
    const code = "`curl http://localhost:5173`\n```\nhttp://localhost:5173\n```\nhttp://localhost:3000"
    await session.prompt("go", [`See [it](http://localhost:5173/a). ${code}`])
    const { parts } = (await session.messages()).at(-1)
    expect(parts.find(({ type }) => type === "text").text).toBe(`See [it](https://${NAME}:9443/a). ${code}`)
  })

  test("the hint outlasts compaction, and Tailscale's stopping, which ends the lines", async () => {
    await session.compact()
    tailscale.set({ backend: "Stopped" })
    const { requests, results } = await session.prompt("go", [host.call.shell("cat vite.txt")])
    expect(requests.map(({ system }) => system.split(HINT).length - 1)).toEqual([1, 1])
    expect(results[0]).not.toMatch(/local-only|ts\.net/)
  })

  /** The requests of one turn, without what names the project or the session. */
  async function requestsOf(on, plugins) {
    const opened = await on.open({ plugins, files })
    const other = await opened.session()
    const command = "cat vite.txt; echo $PATH $__VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS"
    const { requests } = await other.prompt("go", [host.call.shell(command), "At http://localhost:5173"])
    const bodies = [...requests, (await other.prompt("again")).last].map(({ body }) => body)
    return JSON.stringify(bodies).replaceAll(opened.dir, "DIR").replaceAll(other.id, "ID")
  }

  test("with no working Tailscale, requests are as without the plugin", async () => {
    tailscale.set({ backend: "NeedsLogin" })
    expect(await requestsOf(server, ["tailshare"])).toBe(await requestsOf(server, []))
  })

  test("a session that began with no hint gets none later, though it gets the lines", async () => {
    const early = await project.session()
    await early.prompt("hello")
    tailscale.set({ backend: "Running" })
    const { last, results } = await early.prompt("go", [host.call.shell("cat vite.txt")])
    expect(results[0]).toContain(`-> https://${NAME}:9443/`)
    expect(last.system).not.toContain(HINT)
    expect((await project.prompt("hello")).first.system).toContain(HINT)
    server.stop()
  })

  test("with TAILSHARE_OFF=1, requests are as without the plugin", async () => {
    const unused = standIn({ config: MAPPED })
    const off = await host.start({ home, env: { ...unused.env, TAILSHARE_OFF: "1" } })
    expect(await requestsOf(off, ["tailshare"])).toBe(await requestsOf(off, []))
    expect(unused.calls()).toEqual([])
    off.stop()
  })

  test("TAILSHARE_REWRITE=inline swaps links in place; a command that cannot be unpacked is not hinted at", async () => {
    rmSync(join(home, ".cache", "opencode-kit"), { recursive: true })
    write(home, { ".cache/opencode-kit/tailshare": "in the way" })
    const env = { ...standIn({ config: MAPPED }).env, TAILSHARE_TIMEOUT: "30", TAILSHARE_REWRITE: "inline" }
    const inline = await host.start({ home, env })
    const opened = await inline.open({ plugins: ["tailshare"], files })
    const { first, results } = await opened.prompt("go", [host.call.shell("cat settings.txt")])
    expect(results[0]).toStartWith(
      `API=http://localhost:3000 (local-only; run: tailshare share 3000)\r\nAPP=https://${NAME}:9443/a?b=1\r\n`,
    )
    expect(first.system).not.toContain("tailshare")
    inline.stop()
  })
})
