import { UserError } from "../errors.ts"
import { killTree } from "../processes.ts"

const START_TIMEOUT_MS = 60_000

/**
 * Starts a private OpenCode of either generation on loopback, opens `directory` in it, and ends it after `work`.
 * Resolves to undefined if there is no such program.
 */
export async function withOpenProject<Result>(
  { program, directory, env }: { program: string; directory: string; env: Record<string, string> },
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  const { spawn } = process.getBuiltinModule("node:child_process")
  const password = crypto.randomUUID()
  const isWindows = process.platform === "win32"
  // npm installs a .cmd shim on Windows, which only a shell can start.
  const child = spawn(
    isWindows ? `"${program}"` : program,
    ["serve", "--hostname=127.0.0.1", `--port=${await freePort()}`],
    {
      cwd: directory,
      // With the user's database, a second 2.x would take up the sessions that the first is running.
      env: {
        ...process.env,
        ...env,
        OPENCODE_DB: ":memory:",
        OPENCODE_SERVER_USERNAME: "opencode",
        OPENCODE_SERVER_PASSWORD: password,
      },
      stdio: ["ignore", "pipe", "pipe"],
      shell: isWindows,
      detached: !isWindows,
    },
  )
  // The whole tree: npm's launcher runs the binary as its child, and the binary starts MCP servers.
  const stop = (): void => {
    if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return
    killTree(child.pid)
  }
  const interrupt = (): void => {
    stop()
    process.exit(1)
  }
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt)

  try {
    const url = await addressOf(child)
    if (!url) return undefined
    await openProject(url, directory, password)
    return await work()
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt)
    stop()
  }
}

function addressOf(child: import("node:child_process").ChildProcess): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    let output = ""
    const fail = (what: string): void => reject(new UserError(`OpenCode ${what}. ${output.slice(-500).trim()}`))
    setTimeout(fail, START_TIMEOUT_MS, "did not start in time").unref()
    child.on("error", () => resolve(undefined)).on("close", () => fail("ended at once"))
    for (const stream of [child.stdout, child.stderr]) {
      stream?.on("data", (chunk) => {
        output += chunk
        const url = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(output)?.[0]
        if (url) resolve(url)
      })
    }
  })
}

/** 2.x has the first route. 1.x has both, but loads plugins for the second only. */
async function openProject(url: string, directory: string, password: string): Promise<void> {
  const headers = {
    authorization: `Basic ${btoa(`opencode:${password}`)}`,
    "x-opencode-directory": encodeURIComponent(directory),
  }
  const get = (path: string): Promise<Response> =>
    fetch(url + path, { headers, signal: AbortSignal.timeout(START_TIMEOUT_MS) }).catch((cause) => {
      throw new UserError(`OpenCode did not open ${directory}.`, { cause })
    })
  const [, response] = await Promise.all([get("/api/agent"), get("/agent")])
  if (response.status === 400 || response.status >= 500) {
    throw new UserError(`OpenCode could not open ${directory}: ${(await response.text()).slice(0, 500)}`)
  }
}

/** 1.x takes port 0 to mean its usual port, which the user's own server may want. */
function freePort(): Promise<number> {
  const server = process.getBuiltinModule("node:net").createServer()
  return new Promise((resolve, reject) => {
    server.on("error", reject).listen(0, "127.0.0.1", () => {
      const { port } = server.address() as { port: number }
      server.close(() => resolve(port))
    })
  })
}
