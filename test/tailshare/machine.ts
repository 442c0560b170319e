import { readFileSync } from "node:fs"
import { join } from "node:path"
import { atEnd, built, exec, isolatedEnv, temporaryFolder, write } from "../support/sandbox.ts"
import { standIn } from "./stand-in.ts"

/** The built command, as it is installed: alone, and with no extension. */
export const cli = join(
  write(temporaryFolder(), { tailshare: readFileSync(built("tailshare", "tailshare-cli.js"), "utf8") }),
  "tailshare",
)

/** A home folder and a Tailscale of its own, with the built command. */
export function machine(settings = {}, extraEnv = {}) {
  const tailscale = standIn(settings)
  const home = temporaryFolder()
  const env = { ...isolatedEnv(home), ...tailscale.env, TAILSHARE_TIMEOUT: "30", ...extraEnv }
  const run = (...args) => exec("node", [cli, ...args.map(String)], { cwd: home, env })
  const changes = () => tailscale.calls().filter((call) => !call.includes("status"))
  return { tailscale, home, env, run, changes }
}

/** A server that answers with the path that it was asked for. */
export function app(options: any = {}) {
  const fetch = (request) => new Response(`app ${request.url.replace(/^\w+:\/\/[^/]+/, "")}`)
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch, ...options })
  const stop = () => server.stop(true)
  atEnd(stop)
  return { port: server.port, stop }
}
