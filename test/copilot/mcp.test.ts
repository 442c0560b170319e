import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { sdkServer } from "../bridge/sdk-server.ts"
import { markdown } from "../support/files.ts"
import { hosts } from "../support/host.ts"
import { gitProject, kit, until, write } from "../support/sandbox.ts"

const program = join(import.meta.dir, "mcp-server.ts")
const local = (name, more = {}) => ({ command: process.execPath, args: [program, `${name}.started`], ...more })

const files = {
  ".vscode/mcp.json": `// Comments are fine\n${JSON.stringify({
    servers: {
      editor: local("editor", {
        type: "stdio",
        env: { GREETING: "${input:api-key}" },
        envFile: "${workspaceFolder}/.env.mcp",
      }),
      lacking: local("lacking", { env: { GREETING: "${input:absentKey}" } }),
    },
  })}`,
  ".env.mcp": "FROM_FILE='from the file'\r\n",
  ".mcp.json": { filtered: local("filtered", { env: { GREETING: "${UNSET:-fallback}" }, tools: ["greet"] }) },
  ".github/mcp.json": { mcpServers: { mine: local("imported") } },
  ".github/agents/owner.agent.md": markdown(
    `tools: [private/greet]\nmcp-servers: ${JSON.stringify({ private: local("private", { type: "local", env: { GREETING: "${{ secrets.API_KEY }}" } }) })}`,
  ),
  ".github/hooks/mcp.json": {
    version: 1,
    hooks: { postToolUse: [{ matcher: "filtered-greet", bash: `echo '{"additionalContext":"MCP-CONTEXT"}'` }] },
  },
}

describe.each(hosts)("$name", (host) => {
  let server
  let project
  beforeAll(async () => {
    server = await host.start({ env: { API_KEY: "s3cret-value" } })
    const dir = gitProject(files)
    await kit(["trust", "--yes"], { cwd: dir, env: server.env })
    const mine = {
      type: "local",
      command: [process.execPath, program, "own.started"],
      environment: { GREETING: "own" },
    }
    project = await server.open({ dir, plugins: ["copilot-adapter"], config: { mcp: { mine } } })
  })
  afterAll(() => server.stop())
  const use = async (name, tool, agent?) =>
    (await project.prompt("go", [host.call.mcp(name, tool)], { agent })).results[0]
  const started = (name) => existsSync(join(project.dir, `${name}.started`))

  test("the model calls a tool of .vscode/mcp.json, with its inputs and envFile", async () => {
    expect(await use("editor", "greet")).toContain("greet says s3cret-value from the file")
  })

  test("a server's tool filter holds, and hooks see its calls", async () => {
    expect(await use("filtered", "greet")).toMatch(/greet says fallback[\s\S]*MCP-CONTEXT/)
    expect(await use("filtered", "wipe")).not.toContain("wipe says")
  })

  test("an agent's own server is for that agent alone", async () => {
    expect(await use("private", "greet", "owner")).toContain("greet says s3cret-value")
    expect(await use("private", "wipe", "owner")).not.toContain("wipe says")
    expect(await use("private", "greet")).not.toContain("greet says")
    expect(await use("editor", "greet", "owner")).not.toContain("greet says")
  })

  test("the user's server of the same name wins", async () => {
    expect(await use("mine", "greet")).toContain("greet says own")
    expect(started("imported")).toBe(false)
  })

  test("an HTTP server gets its headers", async () => {
    const remote = await sdkServer()
    const keys = new Set()
    const front = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch(request) {
        keys.add(request.headers.get("authorization"))
        return fetch(remote.url, request)
      },
    })
    const chats = { type: "http", url: `${front.url}mcp`, headers: { Authorization: "Bearer $API_KEY" } }
    const dir = gitProject({ ".mcp.json": { mcpServers: { chats } } })
    await kit(["trust", "--yes"], { cwd: dir, env: server.env })
    const other = await server.open({ dir, plugins: ["copilot-adapter"] })
    expect((await other.prompt("go", [host.call.mcp("chats", "search", { text: "x" })])).results[0]).toContain(
      "found x",
    )
    expect([...keys]).toEqual(["Bearer s3cret-value"])
    front.stop(true)
  })

  test("a hook's ask holds a call to a server's tool", async () => {
    const ask = { permissionDecision: "ask", permissionDecisionReason: "DOUBT" }
    const hooks = { preToolUse: [{ matcher: "held-wipe", bash: `echo '${JSON.stringify(ask)}'` }] }
    const dir = gitProject({ ".mcp.json": { held: local("held") }, ".github/hooks/ask.json": { version: 1, hooks } })
    await kit(["trust", "--yes"], { cwd: dir, env: server.env })
    const other = await server.open({ dir, plugins: ["copilot-adapter"] })
    const wipe = (reply) => other.prompt("go", [host.call.mcp("held", "wipe")], { reply })
    expect((await wipe("reject")).last.all).not.toContain("wipe says")
    const approved = await wipe("once")
    expect(approved.asks).toHaveLength(host.major === 2 ? 1 : 0)
    expect(approved.results[0]).toContain(host.major === 2 ? "wipe says" : "DOUBT")
  })

  test.if(host.major === 2)("a server that is added or edited takes effect without a restart", async () => {
    const live = await server.open({ dir: gitProject({}), plugins: ["copilot-adapter"] })
    await live.prompt("hello")
    const greet = async () => (await live.prompt("go", [host.call.mcp("late", "greet")])).results[0]
    for (const GREETING of ["added", "edited"]) {
      write(live.dir, { ".mcp.json": { late: local("late", { env: { GREETING } }) } })
      await kit(["trust", "--yes"], { cwd: live.dir, env: server.env })
      expect(await until(async () => (await greet()).includes(`greet says ${GREETING}`))).toBe(true)
    }
  })

  test("the one prompt of `opencode run` has the tools", async () => {
    const files = {
      ".mcp.json": {
        slow: { command: "sh", args: ["-c", `sleep 1; exec "${process.execPath}" "${program}" started`] },
      },
    }
    const steps = [host.call.mcp("slow", "greet")]
    const run = await host.run({ plugins: ["copilot-adapter"], files, steps, env: { COPILOT_ADAPTER_TRUST: "1" } })
    expect(run.results[0]).toContain("greet says")
  })

  test("a missing value leaves a server off, and no secret is told", async () => {
    const { stdout } = await kit(["doctor", "--json"], { cwd: project.dir, env: server.env })
    const log = readFileSync(join(server.home, ".local/state/opencode-kit/logs/copilot-adapter.log"), "utf8")
    expect(started("lacking")).toBe(false)
    expect([...stdout.matchAll(/"server \(off\)",\s*"name": ?"(\w+)"/g)].map(([, name]) => name)).toEqual(["lacking"])
    for (const report of [stdout, log]) {
      expect(report).toContain("no value for ABSENT_KEY")
      expect(report).not.toMatch(/s3cret-value|from the file/)
    }
  })
})
