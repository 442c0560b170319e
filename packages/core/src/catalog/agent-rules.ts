import { mcpAction } from "../documents/tool-names.ts"
import type { CatalogSource } from "../host/registry.ts"
import { narrowing, type Rule } from "../permissions/rules.ts"
import type { Agent, McpServer } from "./catalog.ts"

const DENY_ALL = rule("*", "*", "deny")
// Not tools, or always usable: a `tools` list leaves these to the user's rules.
const UNLISTED = ["skill", "external_directory", "doom_loop"].map((action) => rule(action, "*", "allow"))

/** Gives what to append to the user's rules for an imported agent. It can only make them stricter. */
export function importedRules(base: readonly Rule[]): (agent: Pick<Agent, "tools" | "rules">) => Rule[] {
  // Agents list the same tools over and over.
  const restatements = new Map<Rule, Rule[]>()
  return ({ tools, rules }) => {
    const listed = tools ? narrowing(base, toolLimits(tools), restatements) : []
    return rules.length === 0 ? listed : [...listed, ...narrowing([...base, ...listed], rules)]
  }
}

export function toolLimits(tools: Rule[]): Rule[] {
  return [DENY_ALL, ...UNLISTED, ...tools]
}

/** Limits that imports put on every agent: servers and subagents that are kept for some, and servers' tool filters. */
export function sharedLimits(sources: CatalogSource[]): (agent: string) => Rule[] {
  const reserved = sources.flatMap(({ delivered }) => [...delivered.agents.values()].filter(({ callers }) => callers))
  const servers = sources.flatMap(({ delivered }) => delivered.servers)
  return (agent) => [
    ...reserved.filter(({ callers }) => !callers?.includes(agent)).map(({ name }) => rule("subagent", name, "deny")),
    ...serverLimits(servers, agent),
  ]
}

function serverLimits(servers: McpServer[], agent: string): Rule[] {
  // The pattern for `docs` covers the tools of `docs_extra` too, so the longer name must speak later.
  const ordered = servers.toSorted((a, b) => a.name.length - b.name.length)
  return ordered.flatMap(({ name, agents, tools }, index) => {
    const all = mcpAction(name, "*")
    if (agents && !agents.includes(agent)) return [rule(all, "*", "deny")]
    if (tools) return [rule(all, "*", "deny"), ...tools.map((tool) => rule(mcpAction(name, tool), "*", "allow"))]
    const isCovered = ordered.slice(0, index).some((other) => all.startsWith(mcpAction(other.name, "")))
    return isCovered ? [rule(all, "*", "allow")] : []
  })
}

function rule(action: string, resource: string, effect: Rule["effect"]): Rule {
  return { action, resource, effect }
}
