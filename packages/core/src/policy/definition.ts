import type { Host } from "../host/host.ts"
import { importedAgent } from "../host/registry.ts"
import type { Rule } from "../permissions/rules.ts"
import { ORIGINS } from "./policy.ts"

export interface Definition {
  origin: string
  grants: Rule[]
}

/** An imported agent reaches the host with the user's rules restated among its own, so ask its importer instead. */
export function definitionOf(host: Host, name: string, ownRules: Rule[]): Definition {
  const imported = importedAgent(host, name)
  const rules = imported ? [...(imported.tools ?? []), ...imported.rules] : ownRules
  return { origin: imported?.file ?? ORIGINS.own, grants: rules.filter(({ effect }) => effect === "allow") }
}
