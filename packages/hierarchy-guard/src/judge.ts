import {
  type Access,
  type Denial,
  isBlanket,
  type Judge,
  matchesWildcard,
  type Policy,
  type PolicyRule,
  RecentMap,
  type Rule,
} from "@opencode-kit/core"
import type { Delegation } from "./settings.ts"

const READING_ACTIONS = ["read", "grep", "glob", "list", "lsp"]

/** The whole meaning of the guard. `lineage` is the acting agent, then its ancestors. */
export function createJudge(lineage: Policy[], delegation: Delegation): Judge {
  const [self, ...above] = lineage
  const ancestors = delegation === "off" ? [] : above
  const bound = self ? [self, ...ancestors] : []
  const hasExceptions = delegation === "inherit"
  const grantsOf = (action: string): Rule[] => (hasExceptions && self ? forAction(self, action).grants : [])

  function inherited(policy: Policy, access: Access, grants: Rule[]): Denial | undefined {
    const { action, resource, purpose } = access
    const isReading = READING_ACTIONS.includes(action)
    const isWaived = (rule: Rule): boolean =>
      hasExceptions &&
      isBlanketDenial(rule) &&
      // Reading outside the project is reading too, unless a rule names `external_directory` itself.
      (isReading || (purpose !== undefined && isBlanket(rule.action)))
    const denial = denialBy(policy, access, isWaived)
    // Nearly every agent is allowed to read, which must not open the paths that an ancestor is kept from.
    const lifts = (grant: Rule): boolean =>
      matchesWildcard(grant.resource, resource) && !(isReading && isBlanket(grant.resource))
    return denial && !grants.some(lifts) ? denial : undefined
  }

  return {
    restricts: (action) => bound.some((policy) => forAction(policy, action).hasDenial),
    denial(access) {
      if (access.purpose === "handover") {
        return delegation === "off" ? undefined : firstOf(bound, (policy) => inherited(policy, access, []))
      }
      const own = self && denialBy(self, access)
      return own ?? firstOf(ancestors, (policy) => inherited(policy, access, grantsOf(access.action)))
    },
    inheritedDenial: (action) =>
      firstOf(ancestors, (policy) =>
        // A pattern, read as a call, stands for the calls that it matches.
        firstOf(forAction(policy, action).rules, ({ resource }) => {
          const access = { action, resource }
          return self && denialBy(self, access) ? undefined : inherited(policy, access, grantsOf(action))
        }),
      ),
    wholeDenial(action) {
      const mayBeExcepted = hasExceptions && (READING_ACTIONS.includes(action) || grantsOf(action).length > 0)
      return firstOf(mayBeExcepted ? bound.slice(0, 1) : bound, (policy) => {
        const rule = forAction(policy, action).rules.at(-1)
        return rule && isBlanketDenial(rule) ? { agent: policy.agent, rule } : undefined
      })
    },
  }
}

/** Whether a rule's action is a name, or a family of them such as `github_*`, and not just everything. */
function namesAction({ action }: Rule): boolean {
  return /[^*?_ ]/.test(action)
}

function denialBy(policy: Policy, access: Access, isWaived?: (rule: Rule) => boolean): Denial | undefined {
  const { rules, clues, hasDenial } = forAction(policy, access.action)
  if (!hasDenial) return undefined
  const lowered = access.resource.toLowerCase()
  const rule = rules.findLast(
    (one, at) =>
      lowered.includes(clues[at] ?? "") && matchesWildcard(one.resource, access.resource) && !isWaived?.(one),
  )
  return rule?.effect === "deny" ? { agent: policy.agent, rule } : undefined
}

function isBlanketDenial({ resource, effect }: Rule): boolean {
  return effect === "deny" && isBlanket(resource)
}

function firstOf<Item>(items: Item[], find: (item: Item) => Denial | undefined): Denial | undefined {
  for (const item of items) {
    const denial = find(item)
    if (denial) return denial
  }
  return undefined
}

interface ActionRules {
  /** Those that can decide: nothing from before the last rule that lets everything through. */
  rules: PolicyRule[]
  /** For each rule, a word that every match must contain. Searching for it rules most of them out cheaply. */
  clues: string[]
  hasDenial: boolean
  grants: Rule[]
}

const indexes = new WeakMap<Policy, RecentMap<string, ActionRules>>()

function forAction(policy: Policy, action: string): ActionRules {
  const index = indexes.get(policy) ?? new RecentMap<string, ActionRules>()
  const known = index.get(action)
  if (known) return known
  const applies = (rule: Rule): boolean => matchesWildcard(rule.action, action)
  const all = policy.rules.filter(applies)
  const rules = all.slice(all.findLastIndex((rule) => rule.effect !== "deny" && isBlanket(rule.resource)) + 1)
  const grants = policy.grants.filter((rule) => namesAction(rule) && applies(rule))
  const found = {
    rules,
    grants,
    clues: rules.map(longestWord),
    hasDenial: rules.some(({ effect }) => effect === "deny"),
  }
  indexes.set(policy, index.set(action, found))
  return found
}

function longestWord({ resource }: Rule): string {
  const [longest = ""] = resource.split(/[^\w.-]+/).sort((a, b) => b.length - a.length)
  return longest.toLowerCase()
}
