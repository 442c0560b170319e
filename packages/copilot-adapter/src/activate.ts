import type { Catalog, Skill } from "@opencode-kit/core"
import type { Hook } from "./hooks/hook.ts"
import type { Powers, Project } from "./load.ts"
import type { ServerDefinition } from "./mcp/read.ts"
import { resolveServers } from "./mcp/resolve.ts"
import { summarise } from "./trust/describe.ts"
import { trustOf } from "./trust/store.ts"

/** A project with trust applied: what is in effect, and what waits. */
export interface Active {
  catalog: Catalog
  hooks: Hook[]
  serversOff: ServerDefinition[]
  /** Those whose `allowed-tools` count. */
  approvingSkills: Skill[]
  /** One line for the user for each folder that waits for trust. */
  notices: string[]
}

export function activate({ catalog, powers, scan }: Project): Active {
  const trusted: Powers[] = []
  const notices: string[] = []
  for (const ofPlace of powers) {
    const trust = scan.attempt(ofPlace.place.folder, () => trustOf(ofPlace, scan))
    if (trust === "trusted") trusted.push(ofPlace)
    else {
      const cause = trust === "lapsed" ? "Changed since you trusted them, so off" : "Off until you trust them"
      const [message, remedy] = [`${cause}: ${summarise(ofPlace)}`, 'Run "opencode-kit trust" to review them.']
      scan.report("note", ofPlace.place.folder, message, remedy)
      notices.push(`${message}. ${remedy}`)
    }
  }
  const definitions = powers.flatMap(({ servers }) => servers)
  const allowed = new Set(trusted.flatMap(({ servers }) => servers))
  const { servers, off } = resolveServers(definitions, allowed, catalog.agents, scan)
  catalog.servers = servers
  return {
    catalog,
    hooks: trusted.flatMap(({ hooks }) => hooks),
    serversOff: off,
    approvingSkills: trusted.flatMap(({ skills }) => skills),
    notices,
  }
}
