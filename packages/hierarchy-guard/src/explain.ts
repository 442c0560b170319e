import { isBlanket, matchesWildcard, type Policies, type Policy, type PolicyRule, type Rule } from "@opencode-kit/core"
import { createJudge } from "./judge.ts"
import type { Delegation } from "./settings.ts"

export interface Explanation {
  agent: string
  /** The last that matches a call decides. */
  rules: PolicyRule[]
  delegates: Delegate[]
}

export interface Delegate {
  agent: string
  /** The delegator's denials that take something from it. */
  inherits: Rule[]
  /** Its own allow rules that lift one of the delegator's denials. */
  keeps: Rule[]
}

export function explain(policy: Policy, { agents, delegateAction }: Policies, delegation: Delegation): Explanation {
  const rules = effectiveRules(policy.rules)
  const alone = createJudge([policy], delegation)
  const denials = rules.filter((rule) => rule.effect === "deny" && alone.denial(rule))
  const delegates = agents
    .filter(({ agent, isSubagent }) => isSubagent && !alone.denial({ action: delegateAction, resource: agent }))
    .map((child) => {
      const [free, bound] = [createJudge([child], delegation), createJudge([child, policy], delegation)]
      // A pattern, read as a call, stands for the calls that it matches.
      const samples = [...denials, ...child.rules].filter((sample) => !free.denial(sample))
      const binding = new Set<Rule | undefined>(samples.map((sample) => bound.denial(sample)?.rule))
      const isKept = (grant: Rule): boolean =>
        [grant, ...denials.filter((denial) => covers(grant, denial))].some(
          (sample) => alone.denial(sample) && !bound.denial(sample),
        )
      return {
        agent: child.agent,
        inherits: denials.filter((denial) => binding.has(denial)),
        keeps: delegation === "inherit" ? child.grants.filter(isKept) : [],
      }
    })
  return { agent: policy.agent, rules, delegates }
}

/** Leaves out each rule that a later one plainly replaces. */
function effectiveRules(rules: PolicyRule[]): PolicyRule[] {
  return rules.filter((rule, index) => !rules.some((later, at) => at > index && covers(later, rule)))
}

function covers(wide: Rule, narrow: Rule): boolean {
  const includes = (a: string, b: string): boolean =>
    a === b || isBlanket(a) || (!/[*?]/.test(b) && matchesWildcard(a, b))
  return includes(wide.action, narrow.action) && includes(wide.resource, narrow.resource)
}
