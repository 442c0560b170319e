import { decide, type Effect, type Rule, rulesFromConfig, stricter } from "@opencode-kit/core"
import { redactUrls } from "./redact.ts"
import { list, type Settings, section, toJson, type Value } from "./settings.ts"

const EFFECTS: Effect[] = ["allow", "ask", "deny"]

/** `written` is the effect as the file has it, which may be a reference or a mistake. Those count as `ask`. */
type WrittenRule = Rule & { written: string }

/** The `deny` and `ask` rules of `live` that `wanted` removes, weakens or overrides as a whole. */
export function lostRules(live: Settings, wanted: Settings): string[] {
  const [before, after] = [scopesOf(live), scopesOf(wanted)]
  return [...before].flatMap(([scope, own]) => {
    const inherit = (scopes: Map<string, WrittenRule[]>): WrittenRule[] => [
      ...((scope.startsWith("agent") && scopes.get("the config")) || []),
      ...(scopes.get(scope) ?? []),
    ]
    const [oldRules, newRules] = [inherit(before), inherit(after)]
    if (JSON.stringify(oldRules) === JSON.stringify(newRules)) return []
    const isLost = (rule: WrittenRule): boolean => {
      const effect = decide(newRules, rule.action, rule.resource)?.effect ?? "allow"
      return stricter(effect, rule.effect) !== effect && decide(oldRules, rule.action, rule.resource) === rule
    }
    return own.filter((rule) => rule.effect !== "allow" && isLost(rule)).map((rule) => describe(rule, scope))
  })
}

/** OpenCode 1.x refuses to start on such a rule, and 2.x skips it. */
export function misspeltRules(settings: Settings): string[] {
  const isMisspelt = ({ written, effect }: WrittenRule): boolean =>
    written !== effect && !/\{(?:env|file):/.test(written)
  return [...scopesOf(settings)].flatMap(([scope, rules]) =>
    rules.filter(isMisspelt).map((rule) => describe(rule, scope)),
  )
}

function describe({ written, action, resource }: WrittenRule, scope: string): string {
  const description = `the ${written} rule for ${action} ${JSON.stringify(resource)} in ${scope}`
  return redactUrls(description, [], () => "<secret>")
}

function scopesOf(settings: Settings): Map<string, WrittenRule[]> {
  const policies = [settings, section(settings, "experimental")].flatMap((holder) =>
    listedRules(holder.get("policies")),
  )
  const scopes = new Map([
    ["the config", rulesOf(settings)],
    ["the policies", policies],
  ])
  for (const [name, agent] of ["agent", "mode", "agents"].flatMap((key) => [...section(settings, key)])) {
    const scope = `agent "${name}"`
    scopes.set(scope, [...(scopes.get(scope) ?? []), ...rulesOf(section(agent))])
  }
  return scopes
}

/** In the order in which OpenCode joins its three forms. */
function rulesOf(holder: Settings): WrittenRule[] {
  const switches = [...section(holder, "tools")].flatMap(([tool, isOn]) =>
    rule(tool, "*", isOn === false ? "deny" : "allow"),
  )
  const nested = entriesOf(holder.get("permission")).flatMap(([action, patterns]) =>
    entriesOf(patterns).flatMap(([pattern, effect]) => rule(action, pattern, effect)),
  )
  return [...switches, ...nested, ...listedRules(holder.get("permissions"))]
}

function entriesOf(value: Value | undefined): [string, Value][] {
  if (value === undefined) return []
  return value instanceof Map ? [...value] : [["*", value]]
}

function listedRules(value: Value | undefined): WrittenRule[] {
  return list(value).flatMap((item) => {
    const field = (name: string): Value => section(item).get(name) ?? "*"
    return rule(String(field("action")), String(field("resource")), section(item).get("effect") ?? null)
  })
}

function rule(action: string, resource: string, value: Value): WrittenRule[] {
  const written = typeof value === "string" ? value : toJson(value)
  const effect = EFFECTS.find((name) => name === written) ?? "ask"
  return rulesFromConfig({ [action]: { [resource]: effect } }).map((normalised) => ({ ...normalised, written }))
}
