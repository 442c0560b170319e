// A stand-in for Tailscale:
//
//   const tailscale = standIn({ config: serving({ "8443/": "http://localhost:3000" }) })
//   await host.start({ env: tailscale.env })
//   await tailscale.fetch("https://box.tail0000.ts.net:8443/")
import { readFileSync, renameSync } from "node:fs"
import { join } from "node:path"
import { isolatedEnv, temporaryFolder, write } from "../support/sandbox.ts"
import { startProxy } from "./stand-in-proxy.ts"

export const NAME = "box.tail0000.ts.net"

const DEFAULTS = {
  name: NAME,
  /** In place of 100.x.y.z, so that nothing leaves loopback. */
  address: "127.70.1.2",
  /** `BackendState` */
  backend: "Running",
  /** Or "down", or "hung". */
  daemon: "up",
  magicDns: true,
  certificates: true,
  /** How an HTTPS add goes: "proceeds", "waits", "waits silently", "exits" or "fails". Follows `certificates` if unset. */
  consent: undefined,
  isOperator: true,
  /** How many changes will lose a race with another client. */
  races: 0,
  versionMismatch: false,
  /** `{ name, address }` */
  peers: [],
}

export function standIn({ config = {}, ...settings }: any = {}) {
  const folder = temporaryFolder()
  const program = join(folder, "bin", "tailscale")
  const read = (file) => readFileSync(join(folder, file), "utf8")
  const replace = (file, value) => renameSync(join(write(folder, { staged: value }), "staged"), join(folder, file))
  const script = join(import.meta.dir, "stand-in-cli.ts")
  write(folder, {
    "bin/tailscale": `#!/bin/sh\ncd '${folder}'\nexec '${process.execPath}' '${script}' '${folder}' "$@"\n`,
    "state.json": { ...DEFAULTS, ...settings },
    "config.json": config,
    "calls.log": "",
  })
  const readConfig = () => JSON.parse(read("config.json"))

  let proxyPort
  /** The loopback address and the headers by which a tailnet link is reached. */
  async function route(link) {
    const { protocol, host, pathname, search } = new URL(link)
    proxyPort ??= startProxy(readConfig)
    const headers = { host, "x-stand-in-scheme": protocol.slice(0, -1) }
    return { address: `127.0.0.1:${await proxyPort}${pathname}${search}`, headers }
  }

  return {
    program,
    address: settings.address ?? DEFAULTS.address,
    /** Puts the stand-in first on PATH. */
    env: { PATH: `${join(folder, "bin")}:${isolatedEnv(folder).PATH}` },
    set: (changes) => replace("state.json", { ...JSON.parse(read("state.json")), ...changes }),
    config: readConfig,
    setConfig: (value) => replace("config.json", value),
    /** The arguments of each call so far. */
    calls: () => read("calls.log").split("\n").slice(0, -1),
    async fetch(link) {
      const { address, headers } = await route(link)
      return fetch(`http://${address}`, { headers, redirect: "manual", keepalive: false })
    },
    async webSocket(link, protocol) {
      const { address, headers } = await route(link)
      const options: any = { headers: { ...headers, origin: new URL(link).origin }, protocols: [protocol] }
      return new WebSocket(`ws://${address}`, options)
    },
  }
}

/** A serve config from `{ "<port><mount>": target }`, with Funnel on for the ports in `funnel`. */
export function serving(targets, { funnel = [] } = {}) {
  const config: any = { TCP: {}, Web: {} }
  for (const [place, target] of Object.entries(targets)) {
    const [, port, mount] = /^(\d+)(.*)$/.exec(place)
    config.TCP[port] = { HTTPS: true }
    config.Web[`${NAME}:${port}`] ??= { Handlers: {} }
    config.Web[`${NAME}:${port}`].Handlers[mount] = { Proxy: target }
  }
  if (funnel.length > 0) config.AllowFunnel = Object.fromEntries(funnel.map((port) => [`${NAME}:${port}`, true]))
  return config
}
