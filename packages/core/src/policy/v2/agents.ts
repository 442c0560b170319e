import { BUILT_IN_AGENTS } from "../../catalog/precedence.ts"
import type { Host } from "../../host/host.ts"
import type { V2 } from "../../host/v2/native.ts"
import type { Rule } from "../../permissions/rules.ts"
import { definitionOf } from "../definition.ts"
import { ORIGINS, type Policies, type Policy, type PolicySource } from "../policy.ts"

interface NativeAgent {
  id: string
  mode: string
  hidden: boolean
  permissions: readonly Rule[]
}

export function watchAgents(host: Host, { context, register, onEvent }: V2): PolicySource {
  /** The built-in agents' rules before any config: a transform from set-up runs ahead of it. */
  let defaults = new Map<string, Rule[]>()
  let loading: Promise<Policies> | undefined
  let latest: Policies | undefined

  // The host runs this whenever it rebuilds its agents, which is sooner than its event arrives.
  const registration = context.agent.transform((editor) => {
    loading = undefined
    const builtIn = editor.list().filter(({ id }) => BUILT_IN_AGENTS.has(id))
    defaults = new Map(builtIn.map(({ id, permissions }) => [id, permissions.map((rule) => ({ ...rule }))]))
  })
  register(registration)
  onEvent(({ type }) => {
    if (type === "agent.updated") loading = undefined
  })

  async function read(): Promise<Policies> {
    try {
      const { data } = await context.agent.list()
      latest = { delegateAction: "subagent", agents: policiesOf(host, data, defaults) }
      return latest
    } catch (error) {
      loading = undefined
      throw error
    }
  }

  return {
    load: () => (loading ??= Promise.resolve().then(read)),
    isKnownToDeny(name) {
      const rules = latest?.agents.find(({ agent }) => agent === name)?.rules ?? defaults.get(name)
      return rules?.some(({ effect }) => effect === "deny") ?? false
    },
  }
}

/** Plugins cannot see the config, but the global rules are those that every built-in agent has gained. */
function policiesOf(host: Host, agents: readonly NativeAgent[], defaults: Map<string, Rule[]>): Policy[] {
  const [common = []] = [...defaults.values()].sort((a, b) => a.length - b.length)
  const split = agents.map((agent) => {
    const rules = withoutBrowserSwitch(agent.permissions)
    const base = defaults.get(agent.id) ?? common
    const end = rules.findIndex((rule, index) => !isSame(rule, base[index]))
    const builtIn = end < 0 ? rules : rules.slice(0, end)
    return { agent, builtIn, added: rules.slice(builtIn.length) }
  })
  const [first = [], ...others] = split.filter(({ agent }) => defaults.has(agent.id)).map(({ added }) => added)
  const global = others.reduce((shared, added) => [...matching(shared, added)], first)

  return split.map(({ agent, builtIn, added }) => {
    const isGlobal = matching(added, global)
    const own = added.filter((rule) => !isGlobal.has(rule))
    const { origin, grants } = definitionOf(host, agent.id, own)
    const rules = [
      ...builtIn.map((rule) => ({ ...rule, origin: ORIGINS.builtIn })),
      ...added.map((rule) => ({ ...rule, origin: isGlobal.has(rule) ? ORIGINS.global : origin })),
    ]
    return { agent: agent.id, isSubagent: agent.mode !== "primary", isHidden: agent.hidden, rules, grants }
  })
}

/** For each of `wanted`, the first equal rule that has not been taken. */
function matching(rules: Rule[], wanted: Rule[]): Set<Rule> {
  const found = new Set<Rule>()
  for (const one of wanted) {
    const rule = rules.find((candidate) => isSame(candidate, one) && !found.has(candidate))
    if (rule) found.add(rule)
  }
  return found
}

/** The host denies its browser to every agent, and turns it on with session rules. That is no one's policy. */
function withoutBrowserSwitch(permissions: readonly Rule[]): Rule[] {
  const rules = permissions.map(({ action, resource, effect }) => ({ action, resource, effect }))
  const start = rules.findLastIndex((rule) => isSame(rule, { action: "browser", resource: "*", effect: "deny" }))
  // Later versions deny the browser's skill along with it.
  const hasSkill = isSame({ action: "skill", resource: "browser", effect: "deny" }, rules[start + 1])
  return start < 0 ? rules : rules.toSpliced(start, hasSkill ? 2 : 1)
}

function isSame(a: Rule, b: Rule | undefined): boolean {
  return a.action === b?.action && a.resource === b.resource && a.effect === b.effect
}
