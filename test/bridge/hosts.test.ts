import { describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { hosts } from "../support/host.ts"
import { isolatedEnv, kit, temporaryFolder, until, write } from "../support/sandbox.ts"
import { bridgeFile, command } from "./client.ts"
import { sdkServer } from "./sdk-server.ts"
import { hasSshd, startSshd } from "./sshd.ts"
import { standIn } from "./stand-in.ts"

const local = (server) => ({ type: "local", command: ["node", bridgeFile, "--url", server.url] })

describe.each(hosts)("$name", (host) => {
  /** 2.x connects in the background, so the first requests to the model may come before the tools do. */
  async function open(mcp, name) {
    const project = await host.open({ config: { mcp } })
    await until(async () => JSON.stringify((await project.prompt("hello")).first.body).includes(name), 60_000)
    return project
  }

  test("calls a tool before and after the server restarts", async () => {
    const server = await sdkServer()
    const project = await open({ chats: local(server) }, "chats")
    const send = (text) => host.call.mcp("chats", "send", { text })
    const afterRestart = () => {
      server.sessions.clear()
      return send("two")
    }
    const { results } = await project.prompt("hello", [send("one"), afterRestart, "done"])
    expect(results).toEqual([expect.stringContaining("sent one"), expect.stringContaining("sent two")])
    expect(server.seen.sent).toEqual(["one", "two"])
    await project.close()
  })

  if (host.major === 2) {
    test("calls a tool with revision 2026-07-28", async () => {
      const chats = { ...local(await sdkServer({ era: "2026" })), protocol: "2026-07-28" }
      const project = await open({ servers: { chats } }, "chats")
      const { results } = await project.prompt("hello", [host.call.mcp("chats", "open", { chat: "Zoë" }), "done"])
      expect(results[0]).toContain("opened Zoë")
      await project.close()
    })
  }

  test.skipIf(!hasSshd)("reads over a real sshd (needs openssh-server), as `bridge add` set it up", async () => {
    const server = await standIn({ needsToken: true })
    const remoteHome = write(temporaryFolder(), { ".local/bin/opencode-mcp-bridge": readFileSync(bridgeFile, "utf8") })
    await command("login", server, remoteHome, { args: ["--token-stdin"], input: "good-token" })
    const sshFolder = await startSshd(remoteHome)

    // The entry gains only the PATH on which the test's ssh is found.
    const dir = temporaryFolder()
    await kit(["bridge", "add", "desk", "--project", "--read-only", "--url", server.url], {
      cwd: dir,
      env: isolatedEnv(),
    })
    const { mcp } = JSON.parse(readFileSync(join(dir, "opencode.json"), "utf8"))
    mcp.beeper.environment = { PATH: `${sshFolder}:${process.env.PATH}` }
    const project = await open(mcp, "beeper")

    const calls = ["search", "send"].map((tool) => host.call.mcp("beeper", tool, { text: tool }))
    const { results } = await project.prompt("hello", [...calls, "done"])
    expect(results[0]).toContain("search search")
    expect(server.executed).toEqual(["search"])
    await project.close()
    await until(() => server.liveSessions.size === 0)
  })
})
