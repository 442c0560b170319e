// Usage: bun stand-in-cli.ts <folder> <arguments of tailscale>. The commands, messages and failures of Tailscale 1.10x.
import { appendFileSync, mkdirSync, readFileSync, renameSync, rmdirSync, writeFileSync } from "node:fs"

const [folder, ...args] = process.argv.slice(2)
const read = (name) => readFileSync(`${folder}/${name}.json`, "utf8")
const state = JSON.parse(read("state"))
const seenConfig = read("config")
const config = JSON.parse(seenConfig)
appendFileSync(`${folder}/calls.log`, `${args.join(" ")}\n`)

function end(code, stdout = "", stderr = ""): never {
  writeFileSync(1, stdout && `${stdout}\n`)
  writeFileSync(2, stderr && `${stderr}\n`)
  process.exit(code)
}
const fail = (message) => end(1, "", message)

/** Until killed, or left behind by the caller. */
function hang() {
  for (const parent = process.ppid; parent === process.ppid; ) Bun.sleepSync(50)
  process.exit(1)
}

if (state.daemon === "hung") hang()
if (state.versionMismatch) console.error('Warning: client version "1.103.0" != tailscaled server version "1.102.0"')
if (args[0] === "status") status()
else if (args[0] === "serve") serve()
else end(2, "", `tailscale: unknown subcommand: ${args[0]}`)

function status() {
  if (state.daemon === "down") fail("failed to connect to local tailscaled; it doesn't appear to be running")
  const hasMap = ["Running", "Stopped"].includes(state.backend)
  const MagicDNSSuffix = state.name.replace(/^[^.]+\./, "")
  const peers = state.peers.map(({ name, address }) => [name, { DNSName: `${name}.`, TailscaleIPs: [address] }])
  const answer = {
    BackendState: state.backend,
    AuthURL: "",
    TailscaleIPs: hasMap ? [state.address] : null,
    Self: {
      HostName: "My Box",
      DNSName: hasMap ? `${state.name}.` : "",
      CapMap: hasMap && state.certificates ? { https: null } : undefined,
    },
    MagicDNSSuffix: hasMap ? MagicDNSSuffix : "",
    CurrentTailnet: hasMap ? { Name: "example.org", MagicDNSSuffix, MagicDNSEnabled: state.magicDns } : null,
    CertDomains: hasMap && state.certificates ? [state.name] : null,
    Peer: args.includes("--peers=false") || peers.length === 0 ? null : Object.fromEntries(peers),
  }
  end(0, JSON.stringify(answer, null, 2))
}

function serve() {
  const flags: any = {}
  const rest = args.slice(1)
  while (rest[0]?.startsWith("-")) {
    const [name, value = true] = rest.shift().slice(2).split("=")
    const isKnown = ["bg", "yes", "https", "http", "set-path"].includes(name)
    if (!isKnown) end(2, "", `flag provided but not defined: -${name}`)
    flags[name] = value
  }
  if (rest.length === 0) end(0, "USAGE\n  tailscale serve <target>")
  if (state.daemon === "down") fail("Failed to connect to local Tailscale daemon for /localapi/v0/serve-config")
  if (rest[0] === "status") end(0, rest[1] === "--json" ? JSON.stringify(config, null, 2) : listing())
  if (rest.length > 1) fail("Error: invalid argument format")

  const scheme = flags.http ? "http" : "https"
  const port = Number(flags[scheme] ?? 443)
  const mount = flags["set-path"]?.replace(/^\/?/, "/")
  if (!(port >= 1 && port <= 65535)) fail(`port number ${port} is too high or too low`)
  if (/\.\.|\/\//.test(mount ?? "")) fail(`failed to clean the mount point: invalid mount point "${mount}"`)
  if (scheme === "https" && rest[0] !== "off") askForHttps()
  const refusal = {
    Stopped: "Tailscale is stopped.",
    NeedsLogin: "Logged out.",
    NeedsMachineAuth: "Machine is not yet approved by tailnet admin.",
  }[state.backend]
  if (refusal) fail(refusal)
  if (rest[0] === "off") remove(port, mount)
  else add(scheme, port, mount ?? "/", rest[0], flags.bg)
}

function askForHttps() {
  const outcome = state.consent ?? (state.certificates ? "proceeds" : "waits")
  const text = "Serve is not enabled on your tailnet.\nTo enable, visit:\n\n\thttps://login.example.invalid/f/serve"
  if (outcome === "fails") fail("error enabling https feature: not allowed")
  if (outcome === "exits") end(0, text)
  if (outcome === "waits") writeFileSync(1, `${text}\n`)
  if (outcome !== "proceeds") hang()
}

function add(scheme, port, mount, target, isBackground) {
  const address = `${state.name}:${port}`
  const used = config.TCP?.[port]
  if (Object.values<any>(config.Foreground ?? {}).some(({ TCP }) => TCP?.[port])) {
    fail(`foreground listener already exists for port ${port}`)
  }
  if (used?.TCPForward) fail("error: failed apply web serve: cannot serve web; already serving TCP")
  if (used && !used[scheme.toUpperCase()]) {
    fail(`want to serve "${scheme}", but port ${port} is already serving "${scheme === "http" ? "https" : "http"}"`)
  }
  if (!isBackground) hang()
  const handlers = { ...config.Web?.[address]?.Handlers }
  for (const old of Object.keys(handlers)) if (old.replace(/\/$/, "") === mount.replace(/\/$/, "")) delete handlers[old]
  config.TCP = { ...config.TCP, [port]: { [scheme.toUpperCase()]: true } }
  config.Web = { ...config.Web, [address]: { Handlers: { ...handlers, [mount]: handlerFor(target) } } }
  const warning = config.AllowFunnel?.[address] ? `Removing Funnel for ${state.name}:${address}` : ""
  delete config.AllowFunnel?.[address]
  save()
  end(0, `Available within your tailnet:\n\n${listing(address)}`, warning)
}

function handlerFor(target) {
  if (target.startsWith("/")) return { Path: target }
  if (target.startsWith("text:")) return { Text: target.slice(5) }
  if (/^\d+$/.test(target)) return { Proxy: `http://127.0.0.1:${target}` }
  return { Proxy: (target.includes("://") ? target : `http://${target}`).replace("[::1]", "::1") }
}

function remove(port, mount) {
  const address = `${state.name}:${port}`
  const handlers = config.Web?.[address]?.Handlers
  if (!handlers || (mount && !handlers[mount])) fail("error: failed to remove web serve: handler does not exist")
  for (const name of mount ? [mount] : Object.keys(handlers)) delete handlers[name]
  if (Object.keys(handlers).length === 0) {
    delete config.Web[address]
    delete config.TCP[port]
    delete config.AllowFunnel?.[address]
  }
  save()
}

function save() {
  if (!state.isOperator) {
    fail(
      "sending serve config: Access denied: serve config denied\n\n" +
        "To not require root, use 'sudo tailscale set --operator=$USER' once.",
    )
  }
  if (JSON.stringify(config.Web).includes('"Path":')) {
    fail("must be root, or be an operator and able to run 'sudo tailscale' to serve a path or Unix socket")
  }
  for (const [name, section] of Object.entries<any>(config)) if (Object.keys(section).length === 0) delete config[name]
  if (state.races > 0) replace("state", { ...state, races: state.races - 1 })
  if (state.races > 0 || !replaceIfUnchanged()) {
    fail(
      "Another client is changing the serve config; please try again.\n" +
        "sending serve config: Preconditions failed: etag mismatch",
    )
  }
}

function replaceIfUnchanged() {
  try {
    mkdirSync(`${folder}/writing`)
  } catch {
    return false
  }
  const isUnchanged = read("config") === seenConfig
  if (isUnchanged) replace("config", config)
  rmdirSync(`${folder}/writing`)
  return isUnchanged
}

function replace(name, value) {
  writeFileSync(`${folder}/${process.pid}`, JSON.stringify(value))
  renameSync(`${folder}/${process.pid}`, `${folder}/${name}.json`)
}

function listing(only?) {
  const sites = Object.entries<any>(config.Web ?? {}).filter(([address]) => !only || address === only)
  const blocks = sites.map(([address, { Handlers }]) => {
    const scheme = config.TCP[address.split(":")[1]].HTTP ? "http" : "https"
    const mounts = Object.entries<any>(Handlers).map(([mount, handler]) => {
      const [[kind, value]] = Object.entries(handler)
      return `|-- ${mount} ${kind.toLowerCase()} ${value}`
    })
    const reach = config.AllowFunnel?.[address] ? "Funnel on" : "tailnet only"
    return [`${scheme}://${address.replace(/:443$/, "")} (${reach})`, ...mounts].join("\n")
  })
  return blocks.join("\n\n") || "No serve config"
}
