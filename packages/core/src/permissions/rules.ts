import { UserError } from "../errors.ts"
import { userFolders } from "../folders.ts"
import { nameFromV1 } from "../host/v1/names.ts"
import { isRecord } from "../records.ts"
import { hasWildcard, intersectWildcards, matchesWildcard } from "./wildcard.ts"

export type Effect = "allow" | "ask" | "deny"

/** Of the rules that match a call, the last decides. */
export interface Rule {
  action: string
  resource: string
  effect: Effect
}

const EFFECTS: Effect[] = ["allow", "ask", "deny"]

export function stricter(a: Effect, b: Effect): Effect {
  return EFFECTS.indexOf(a) > EFFECTS.indexOf(b) ? a : b
}

/** The rule that decides a call, if any matches. */
export function decide<R extends Rule>(rules: readonly R[], action: string, resource: string): R | undefined {
  return rules.findLast((rule) => matchesWildcard(rule.action, action) && matchesWildcard(rule.resource, resource))
}

/**
 * Rules to append to `base`, so that each call gets the stricter of `base` and `limits`. Appending `limits` themselves
 * would not do: their `allow` would beat the user's `deny`. So each one restates the part of `base` that it covers.
 * Calls with one `base` may share `restatements`.
 */
export function narrowing(
  base: readonly Rule[],
  limits: readonly Rule[],
  restatements = new Map<Rule, Rule[]>(),
): Rule[] {
  const added: Rule[] = []
  for (const limit of limits) {
    // Until something is restricted, there is nothing for an `allow` to give back.
    if (limit.effect === "allow" && added.length === 0) continue
    const rules = restatements.get(limit) ?? restated(base, limit)
    restatements.set(limit, rules)
    added.push(...rules)
  }
  return added
}

/** The hosts hide a tool whose last rule denies it all. One more rule, even a denial, would bring it back. */
function isWhollyDenied(rules: readonly Rule[], action: string): boolean {
  const last = hasWildcard(action) ? undefined : rules.findLast((rule) => matchesWildcard(rule.action, action))
  return last?.resource === "*" && last.effect === "deny"
}

function restated(base: readonly Rule[], limit: Rule): Rule[] {
  if (isWhollyDenied(base, limit.action)) return []
  if (limit.effect === "deny") return [limit]
  // A call that no rule matches is asked about.
  let rules: Rule[] = [{ ...limit, effect: "ask" }]
  for (const rule of base) {
    const effect = stricter(rule.effect, limit.effect)
    for (const action of intersectWildcards(rule.action, limit.action)) {
      for (const resource of intersectWildcards(rule.resource, limit.resource)) {
        if (action === limit.action && resource === limit.resource) rules = []
        rules.push({ action, resource, effect })
      }
    }
  }
  return rules
}

/** Reads a `permission` setting: an effect, or a map of actions to an effect or to a map of patterns. */
export function rulesFromConfig(permission: unknown): Rule[] {
  if (permission === undefined || permission === null) return []
  return entriesOf(permission).flatMap(([action, patterns]) =>
    entriesOf(patterns).map(([pattern, effect]) => ({
      action: nameFromV1(action),
      resource: pattern.replace(/^(~|\$HOME)(?=\/|$)/, () => userFolders().home),
      effect: effectOf(effect),
    })),
  )
}

function entriesOf(value: unknown): [string, unknown][] {
  return isRecord(value) ? Object.entries(value) : [["*", value]]
}

export function effectOf(value: unknown): Effect {
  const effect = EFFECTS.find((name) => typeof value === "string" && name === value.toLowerCase())
  if (!effect) throw new UserError(`A permission must be "allow", "ask" or "deny", not ${JSON.stringify(value)}`)
  return effect
}
