import { UserError } from "@opencode-kit/core"
import {
  backendOf,
  DEFAULT_PORTS,
  leadsTo,
  type Mapping,
  type Place,
  prefixOf,
  type Scheme,
} from "../tailscale/mapping.ts"
import { privateMappings, type ServeConfig, type Tailnet } from "../tailscale/serve-config.ts"
import { isTaken } from "./sockets.ts"

export interface Wish {
  localPort: number
  /** `--path` */
  mount: string | undefined
  /** `--port` */
  port: number | undefined
}

class NoPlace extends UserError {}

/** A lasting mapping, whoever made it, that already is what the user asks for. */
export function existingMapping(wish: Wish, tailnet: Tailnet): Mapping | undefined {
  const prefix = prefixOf(wish.mount ?? "/")
  return privateMappings(tailnet).find(
    (mapping) =>
      leadsTo(mapping, wish.localPort) &&
      prefixOf(mapping.mount) === prefix &&
      // With any other base, it serves only a part of the app.
      [prefix, ""].includes(backendOf(mapping)?.base ?? "") &&
      mapping.port === (wish.port ?? mapping.port) &&
      tailnet.config.ports.get(mapping.port) !== "foreground",
  )
}

/** Where a new mapping disturbs nothing, with a note if that is not where the user would look for it. */
export async function choosePlace(
  wish: Wish,
  scheme: Scheme,
  tailnet: Tailnet,
): Promise<{ place: Place; note?: string }> {
  const at = (port: number): Place => ({ scheme, host: tailnet.machine.name, port, mount: wish.mount ?? "/" })
  const preferred = wish.port ?? (wish.mount && DEFAULT_PORTS[scheme])
  let note: string | undefined
  if (preferred) {
    const obstacle = await obstacleAt(at(preferred), tailnet)
    if (!obstacle) return { place: at(preferred) }
    if (wish.port) throw new NoPlace(`${obstacle}. Choose another --port, or leave it out.`)
    note = `${obstacle}, so the link has a port of its own.`
  }
  for (const port of ownPorts(scheme)) {
    // Tailscale binds the port too, which would keep the app from listening on all addresses.
    if (port === wish.localPort || tailnet.config.ports.has(port)) continue
    if (!(await obstacleAt(at(port), tailnet))) return { place: at(port), note }
  }
  throw new NoPlace("No port is free. Run `tailshare prune`.")
}

function* ownPorts(scheme: Scheme): Generator<number> {
  if (scheme === "https") yield* [8443, 10000]
  // Plain HTTP stays clear of 8080, which development servers want for themselves.
  for (let port = scheme === "https" ? 8444 : 18080; port <= 65535; port++) yield port
}

async function obstacleAt(place: Place, { machine, config }: Tailnet): Promise<string | undefined> {
  if (config.funnelled.has(place.port)) return `Funnel is on for port ${place.port}`
  if (config.ports.has(place.port)) return clashAt(place, config)
  const [address] = machine.addresses
  // Tailscale would take over that program's traffic from the tailnet.
  return address && (await isTaken(address, place.port)) ? `Another program listens on port ${place.port}` : undefined
}

function clashAt({ scheme, port, mount }: Place, { ports, mappings }: ServeConfig): string | undefined {
  const use = ports.get(port)
  if (use === "foreground") return `A running \`tailscale serve\` holds port ${port}`
  if (use !== scheme) return `Port ${port} already serves ${use?.toUpperCase()}`
  const isMounted = mappings.some((other) => other.port === port && prefixOf(other.mount) === prefixOf(mount))
  return isMounted ? `${mount} on port ${port} already serves something else` : undefined
}
