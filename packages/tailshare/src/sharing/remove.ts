import { UserError } from "@opencode-kit/core"
import { backendOf, DEFAULT_PORTS, leadsTo, linkTo, type Mapping, prefixOf } from "../tailscale/mapping.ts"
import { runTailscale } from "../tailscale/run.ts"
import { describeFailure, lostRace, MAX_ATTEMPTS, removalArguments } from "../tailscale/serve.ts"
import { readServeConfig, readTailnet, type ServeConfig } from "../tailscale/serve-config.ts"
import { includes, readLedger, stillOurs, withLock, writeLedger } from "./ledger.ts"
import { loopbackListener } from "./sockets.ts"

export interface Removal {
  removed: Mapping[]
  /** Why each of the others was left. */
  refusals: string[]
}

export interface Selection {
  /** A local port or a mount. */
  subject: number | string
  port: number | undefined
  force: boolean
}

export function unshare({ subject, port, force }: Selection): Promise<Removal> {
  return remove((all, own) => {
    const named = all.filter((mapping) => isNamed(mapping, subject, port))
    const ours = named.filter((mapping) => includes(own, mapping))
    const isPath = typeof subject === "string"
    if (named.length === 0) throw new UserError(`Nothing is shared for ${subject}. See \`tailshare list\`.`)
    // Mappings of one path may belong to unrelated apps, so --force takes no more of them than it must.
    if (ours.length > 0 && (isPath || !force)) return ours
    const links = named.map((mapping) => linkTo(mapping)).join(", ")
    if (!force) throw new UserError(`tailshare did not make ${links}. Add --force to remove it all the same.`)
    if (isPath && named.length > 1) throw new UserError(`${subject} is served at ${links}. Choose one with --port.`)
    return named
  })
}

export function prune(): Promise<Removal> {
  return remove(async (all, own) => {
    const gone: Mapping[] = []
    for (const mapping of all.filter((candidate) => includes(own, candidate))) {
      const backend = backendOf(mapping)
      if (backend && !(await loopbackListener(backend.port))) gone.push(mapping)
    }
    return gone
  })
}

function isNamed(mapping: Mapping, subject: number | string, port: number | undefined): boolean {
  if (port !== undefined && mapping.port !== port) return false
  if (typeof subject === "number") return leadsTo(mapping, subject)
  // Nearly every mapping is at `/`, so that alone means the machine's front page.
  if (subject === "/" && port === undefined && mapping.port !== DEFAULT_PORTS[mapping.scheme]) return false
  return prefixOf(mapping.mount) === prefixOf(subject)
}

function remove(choose: (all: Mapping[], own: Mapping[]) => Mapping[] | Promise<Mapping[]>): Promise<Removal> {
  return withLock(async () => {
    const { machine, config: before } = await readTailnet()
    const ledger = readLedger()
    const current = before.mappings.filter(({ host }) => host === machine.name)
    const removal: Removal = { removed: [], refusals: [] }
    let config = before
    for (const mapping of await choose(current, ledger)) {
      let refusal: string | undefined
      for (let attempt = 1; includes(config.mappings, mapping) && !refusal; attempt++) {
        refusal = protectionOf(mapping, config)
        if (refusal) break
        const outcome = await runTailscale(removalArguments(mapping))
        config = await readServeConfig()
        if (!lostRace(outcome) || attempt === MAX_ATTEMPTS) refusal = describeFailure(outcome)
      }
      if (includes(config.mappings, mapping)) removal.refusals.push(`${linkTo(mapping)} stays. ${refusal}`)
      else removal.removed.push(mapping)
    }
    const kept = stillOurs(ledger, config, machine.name)
    if (kept.length < ledger.length) writeLedger(kept)
    return removal
  })
}

function protectionOf(mapping: Mapping, { ports, funnelled }: ServeConfig): string | undefined {
  if (ports.get(mapping.port) === "foreground") return "It belongs to a running `tailscale serve`. Stop that command."
  if (!funnelled.has(mapping.port)) return undefined
  const command = `tailscale ${removalArguments(mapping).join(" ")}`
  return `It is public, and tailshare leaves a port with Funnel alone. To remove it yourself: ${command}`
}
