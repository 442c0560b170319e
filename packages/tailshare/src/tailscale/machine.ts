import * as v from "valibot"
import { parseAnswer } from "./answer.ts"
import { type Outcome, runTailscale, runTailscaleSync, Unavailable } from "./run.ts"

export interface Device {
  /** The full MagicDNS name, with no dot at its end. */
  name: string
  addresses: string[]
}

/** This machine, connected to a tailnet. */
export interface Machine extends Device {
  suffix: string
  hasMagicDns: boolean
  hasCertificates: boolean
  peers: Device[]
}

export const NO_MAGIC_DNS =
  "MagicDNS is off in this tailnet, and Tailscale serves by name only. Turn it on in the admin console, under DNS."

const STATUS = ["status", "--json"]
const WITHOUT_PEERS = [...STATUS, "--peers=false"]

const Addresses = v.nullish(v.array(v.string()), [])
const Name = v.nullish(v.string(), "")
const Status = v.object({
  BackendState: v.string(),
  TailscaleIPs: Addresses,
  Self: v.nullish(v.object({ DNSName: Name, CapMap: v.nullish(v.record(v.string(), v.unknown()), {}) }), {}),
  CurrentTailnet: v.nullish(v.object({ MagicDNSSuffix: Name, MagicDNSEnabled: v.nullish(v.boolean(), false) }), {}),
  Peer: v.nullish(v.record(v.string(), v.object({ DNSName: Name, TailscaleIPs: Addresses })), {}),
})

const CAUSES: Record<string, string> = {
  Stopped: "Tailscale is stopped. Start it with `tailscale up`.",
  NeedsLogin: "Tailscale is logged out. Log in with `tailscale login`.",
  NeedsMachineAuth: "This machine is not yet approved. Ask the tailnet's admin to approve it.",
  InUseOtherUser: "Tailscale is in use by another user of this machine.",
}

export async function readMachine({ withPeers = false } = {}): Promise<Machine> {
  return machineFrom(await runTailscale(withPeers ? STATUS : WITHOUT_PEERS))
}

export function readMachineSync(): Machine {
  return machineFrom(runTailscaleSync(WITHOUT_PEERS))
}

function machineFrom(outcome: Outcome): Machine {
  const { BackendState: state, TailscaleIPs, Self, CurrentTailnet, Peer } = parseAnswer(Status, outcome)
  // With --json, every state exits 0.
  if (state !== "Running") {
    throw new Unavailable(CAUSES[state] ?? `Tailscale is not connected yet (${state}). Try again in a moment.`)
  }
  return {
    name: plainName(Self.DNSName),
    addresses: TailscaleIPs,
    suffix: plainName(CurrentTailnet.MagicDNSSuffix),
    hasMagicDns: CurrentTailnet.MagicDNSEnabled && Self.DNSName !== "",
    hasCertificates: "https" in Self.CapMap,
    peers: Object.values(Peer).map((peer) => ({ name: plainName(peer.DNSName), addresses: peer.TailscaleIPs })),
  }
}

export function plainName(name: string): string {
  return name.replace(/\.$/, "").toLowerCase()
}
