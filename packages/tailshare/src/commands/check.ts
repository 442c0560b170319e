import { defineCommand, printable, UsageError } from "@opencode-kit/core"
import { type Device, plainName, readMachine } from "../tailscale/machine.ts"
import { DEFAULT_PORTS, isLoopback } from "../tailscale/mapping.ts"
import { readServeConfig } from "../tailscale/serve-config.ts"
import { needingTailscale } from "./report.ts"

const EXIT_CODES = { tailnet: 0, loopback: 1, public: 2, other: 2 }

export const checkCommand = defineCommand({
  summary: "Say where a link opens. Exits 0 for tailnet, 1 for loopback, 2 for public or other.",
  positionals: ["<url>"],
  examples: ["tailshare check http://localhost:5173", 'tailshare check "$(tailshare url 5173)"'],
  run(_, [text = ""]) {
    const address = text.includes("://") ? text : `http://${text}`
    if (!URL.canParse(address)) throw new UsageError(`"${printable(text)}" is not a URL.`)
    return needingTailscale(async () => {
      const reach = await reachOf(new URL(address))
      console.log(reach)
      return EXIT_CODES[reach]
    }, "other")
  },
})

// Looks prove nothing: carriers use Tailscale's address range, and Funnel uses its names.
async function reachOf({ protocol, hostname, port }: URL): Promise<keyof typeof EXIT_CODES> {
  const host = plainName(hostname)
  if (isLoopback(host) || host.endsWith(".localhost")) return "loopback"
  const machine = await readMachine({ withPeers: true })
  if (host === machine.name) {
    const { funnelled } = await readServeConfig()
    const isPublic = funnelled.has(Number(port) || DEFAULT_PORTS[protocol === "http:" ? "http" : "https"])
    return isPublic ? "public" : "tailnet"
  }
  const isHost = ({ name, addresses }: Device): boolean =>
    name === host || name === `${host}.${machine.suffix}` || addresses.includes(host.replace(/^\[|\]$/g, ""))
  const isKnown = host.endsWith(`.${machine.suffix}`) || [machine, ...machine.peers].some(isHost)
  return host && isKnown ? "tailnet" : "other"
}
