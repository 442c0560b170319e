import { UserError } from "@opencode-kit/core"
import { type Machine, NO_MAGIC_DNS, readMachine } from "../tailscale/machine.ts"
import { leadsTo, linkTo, type Mapping, type Scheme } from "../tailscale/mapping.ts"
import { complaintOf } from "../tailscale/run.ts"
import { addMapping, describeFailure, lacksRight, lostRace, MAX_ATTEMPTS } from "../tailscale/serve.ts"
import { readServeConfig, readTailnet, type Tailnet } from "../tailscale/serve-config.ts"
import { type App, probeApp } from "./app.ts"
import { includes, readLedger, stillOurs, withLock, writeLedger } from "./ledger.ts"
import { choosePlace, existingMapping, type Wish } from "./placement.ts"
import { knock } from "./sockets.ts"

/** Tells the user something beside the link. */
export type Tell = (note: string | undefined) => void

/** Tailscale runs, and will not serve. */
class CannotServe extends UserError {}

/** Resolves to a link that Tailscale's config has confirmed, or else to the server's own tailnet address. */
export async function share(wish: Wish, tell: Tell): Promise<string> {
  const machine = await readMachine()
  if (!machine.hasMagicDns) return bareAddress(NO_MAGIC_DNS, wish, machine, tell)
  const app = await probeApp(wish.localPort, machine.name, wish.mount ?? "/")
  const direct = app.isListening ? undefined : await directLink(wish, machine)
  if (direct) {
    tell("The server listens on the tailnet address only, where Tailscale cannot proxy to it. This link is direct.")
    return direct
  }
  try {
    const mapping = await withLock(() => ensureMapping(wish, app, machine, tell))
    if (mapping.scheme === "http" && !machine.hasCertificates) tell(NO_CERTIFICATES)
    tell(app.warning)
    return linkTo(mapping)
  } catch (error) {
    if (error instanceof CannotServe) return bareAddress(error.message, wish, machine, tell)
    throw error
  }
}

/** The link that `share` would give. */
export async function preview(wish: Wish, tell: Tell): Promise<string> {
  const tailnet = await readTailnet()
  if (!tailnet.machine.hasMagicDns) return bareAddress(NO_MAGIC_DNS, wish, tailnet.machine, tell)
  const existing = existingMapping(wish, tailnet)
  if (existing) return linkTo(existing)
  const { place, note } = await choosePlace(wish, bestScheme(tailnet.machine), tailnet)
  const options = `${wish.mount ? ` --path ${wish.mount}` : ""}${wish.port ? ` --port ${wish.port}` : ""}`
  tell(note)
  tell(`This link is not live yet. Run: tailshare share ${wish.localPort}${options}`)
  return linkTo(place)
}

const NO_CERTIFICATES =
  "HTTPS certificates are off in this tailnet, so the link is plain HTTP. Turn them on in the admin console, under DNS."

async function ensureMapping(wish: Wish, app: App, machine: Machine, tell: Tell): Promise<Mapping> {
  const tailnet: Tailnet = { machine, config: await readServeConfig() }
  let own = stillOurs(readLedger(), tailnet.config, machine.name)
  for (const mapping of own.filter((one) => leadsTo(one, wish.localPort) && tailnet.config.funnelled.has(one.port))) {
    tell(`The earlier link ${linkTo(mapping)} is public: Funnel has been turned on for its port.`)
  }
  let scheme = bestScheme(machine)
  for (let attempt = 1; ; attempt++) {
    const existing = existingMapping(wish, tailnet)
    // The app may have gained TLS or a base path since it was shared.
    const isOutdated = existing && app.hasAnswered && existing.target !== app.target && includes(own, existing)
    if (existing && !isOutdated) return existing
    const { place, note } = existing ? { place: existing, note: undefined } : await choosePlace(wish, scheme, tailnet)
    const mapping = { ...place, target: app.target }

    // Recorded first, so that an interruption cannot leave a mapping that nobody owns.
    writeLedger([...own, mapping])
    const outcome = await addMapping(mapping)
    tailnet.config = await readServeConfig()
    if (includes(tailnet.config.mappings, mapping)) {
      tell(note)
      return mapping
    }
    own = stillOurs(own, tailnet.config, machine.name)
    writeLedger(own)

    if (lostRace(outcome) && attempt < MAX_ATTEMPTS) continue
    if (mapping.scheme === "http" || existing || lacksRight(outcome) || lostRace(outcome)) {
      throw new CannotServe(describeFailure(outcome))
    }
    tell(`Tailscale would not serve HTTPS, so plain HTTP takes its place: ${complaintOf(outcome)}`)
    scheme = "http"
  }
}

function bestScheme({ hasCertificates }: Machine): Scheme {
  return hasCertificates ? "https" : "http"
}

async function bareAddress(cause: string, wish: Wish, machine: Machine, tell: Tell): Promise<string> {
  const link = await directLink(wish, machine)
  if (!link) throw new UserError(cause)
  tell(cause)
  tell("The server itself listens on the tailnet address, so this link goes straight to it.")
  return link
}

async function directLink({ localPort }: Wish, { addresses }: Machine): Promise<string | undefined> {
  const [address] = addresses
  if (!address || (await knock(address, localPort)) !== "open") return undefined
  // On a port that Tailscale serves, it was Tailscale that answered.
  if ((await readServeConfig()).ports.has(localPort)) return undefined
  return linkTo({ scheme: "http", host: address.includes(":") ? `[${address}]` : address, port: localPort, mount: "/" })
}
