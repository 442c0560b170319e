import * as v from "valibot"
import { parseAnswer } from "./answer.ts"
import { type Machine, readMachine } from "./machine.ts"
import type { Mapping, Scheme } from "./mapping.ts"
import { runTailscale } from "./run.ts"

export interface ServeConfig {
  mappings: Mapping[]
  /** Every port in use. A foreground `tailscale serve` holds its ports whole, as a TCP forwarder does. */
  ports: Map<number, Scheme | "tcp" | "foreground">
  /** Ports that are open to the internet. */
  funnelled: Set<number>
}

export interface Tailnet {
  machine: Machine
  config: ServeConfig
}

const table = <Schema extends v.GenericSchema>(schema: Schema) => v.nullish(v.record(v.string(), schema), {})
const Section = v.object({
  TCP: table(v.object({ HTTPS: v.optional(v.boolean()), HTTP: v.optional(v.boolean()) })),
  Web: table(v.object({ Handlers: table(v.object({ Proxy: v.optional(v.string(), "") })) })),
  AllowFunnel: table(v.boolean()),
})
// Services have hostnames and ports of their own, so they are left out.
const Answer = v.nullable(v.object({ ...Section.entries, Foreground: table(Section) }), {})

export async function readTailnet(): Promise<Tailnet> {
  const config = readServeConfig()
  // If both fail, the status names the better cause.
  config.catch(() => undefined)
  return { machine: await readMachine(), config: await config }
}

export async function readServeConfig(): Promise<ServeConfig> {
  const background = parseAnswer(Answer, await runTailscale(["serve", "status", "--json"]))
  const config: ServeConfig = { mappings: [], ports: new Map(), funnelled: new Set() }
  for (const section of [background, ...Object.values(background.Foreground)]) {
    for (const [port, { HTTPS, HTTP }] of Object.entries(section.TCP)) {
      const use = HTTPS ? "https" : HTTP ? "http" : "tcp"
      config.ports.set(Number(port), section === background ? use : "foreground")
    }
    for (const [address, isOn] of Object.entries(section.AllowFunnel)) {
      if (isOn) config.funnelled.add(splitAddress(address).port)
    }
    for (const [address, { Handlers }] of Object.entries(section.Web)) {
      const { host, port } = splitAddress(address)
      const scheme = section.TCP[port]?.HTTP ? "http" : "https"
      for (const [mount, { Proxy: target }] of Object.entries(Handlers)) {
        config.mappings.push({ scheme, host, port, mount, target })
      }
    }
  }
  return config
}

/** The mappings that answer within the tailnet only. Those made under an earlier name of the machine do not answer. */
export function privateMappings({ machine, config }: Tailnet): Mapping[] {
  return config.mappings.filter(({ host, port }) => host === machine.name && !config.funnelled.has(port))
}

function splitAddress(address: string): { host: string; port: number } {
  const colon = address.lastIndexOf(":")
  return { host: address.slice(0, colon).toLowerCase(), port: Number(address.slice(colon + 1)) }
}
