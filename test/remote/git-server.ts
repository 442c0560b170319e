// Real `git http-backend` on loopback:
//
//   const server = await gitServer()
//   const team = server.repository("team", { "skills/a/SKILL.md": "…" })   // team.url, team.commit({ … })
//   server.state.mode = "down"
//
// It runs in the caller's process, so Git must be started asynchronously.
import { execFileSync, spawn } from "node:child_process"
import { rmSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { atEnd, isolatedEnv, temporaryFolder, write } from "../support/sandbox.ts"

/**
 * `state.mode` is up, down or hung, and answers wait for the promise in `state.gate`. With `password`, the server wants
 * `user:<password>`. `isV0` makes it speak the older protocol.
 */
export async function gitServer({ delayMs = 0, allowsFilter = true, isV0 = false, password = undefined }: any = {}) {
  const root = temporaryFolder()
  const env = isolatedEnv(root)
  write(root, {
    ".gitconfig": `[user]\nname = Test\nemail = test@example.test\n[gc]\nauto = 0\n[uploadpack]\nallowFilter = ${allowsFilter}\n`,
  })
  const state = { mode: "up", delayMs, password, gate: undefined, requests: 0, bytes: 0 }

  const server = createServer(async (request, response) => {
    state.requests++
    if (state.mode === "hung") return
    if (state.mode === "down") return request.socket.destroy()
    if (state.password && request.headers.authorization !== `Basic ${btoa(`user:${state.password}`)}`) {
      return response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end()
    }
    const body = Buffer.concat(await Array.fromAsync(request))
    await Promise.all([state.gate, Bun.sleep(state.delayMs)])
    const { pathname, search } = new URL(request.url, "http://127.0.0.1")
    const backend = spawn("git", ["http-backend"], {
      stdio: ["pipe", "pipe", "ignore"],
      env: {
        ...env,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: "1",
        PATH_INFO: decodeURIComponent(pathname),
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers["content-type"] ?? "",
        HTTP_CONTENT_ENCODING: request.headers["content-encoding"] ?? "",
        GIT_PROTOCOL: isV0 ? "" : String(request.headers["git-protocol"] ?? ""),
      },
    })
    backend.stdin.on("error", () => undefined).end(body)
    response.on("close", () => backend.stdout.destroy())
    await relay(backend.stdout, response, state).catch(() => response.destroy())
  })
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
  const stop = () => {
    server.closeAllConnections()
    server.close()
  }
  atEnd(stop)
  const origin = `http://127.0.0.1:${(server.address() as any).port}`

  function repository(name, files, initOptions = []) {
    const dir = join(root, name)
    const git = (...args) => execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trim()
    /** Commits the working folder after writing `changes`, in which null deletes. Returns the commit. */
    function commit(changes = {}, ...options) {
      for (const [path, content] of Object.entries(changes)) {
        if (content === null) rmSync(join(dir, path), { recursive: true })
        else write(dir, { [path]: content })
      }
      git("add", "--all", "--force")
      git("commit", "--quiet", "--allow-empty", "-m", "Change", ...options)
      return git("rev-parse", "HEAD")
    }
    execFileSync("git", ["init", "-q", "--template=", "-b", "main", ...initOptions, dir], { env })
    return { url: `${origin}/${name}`, dir, git, commit, first: commit(files) }
  }

  return { origin, state, repository, stop }
}

/** Turns a CGI program's output into the response, no faster than the client takes it. */
async function relay(output, response, state) {
  let head = Buffer.alloc(0)
  for await (let chunk of output) {
    if (!response.headersSent) {
      head = Buffer.concat([head, chunk])
      const end = head.indexOf("\r\n\r\n")
      if (end < 0) continue
      const lines = head.toString("latin1", 0, end).split("\r\n")
      const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")))
      response.writeHead(Number.parseInt(Status, 10), headers)
      chunk = head.subarray(end + 4)
    }
    state.bytes += chunk.length
    await new Promise((resolve) => response.write(chunk, resolve))
  }
  response.end()
}
