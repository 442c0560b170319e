import { type Effect, type Rule, rulesFromConfig } from "../../permissions/rules.ts"
import { hasWildcard, matchesWildcard } from "../../permissions/wildcard.ts"
import { nameToV1 } from "./names.ts"

/** An agent's `permission`. The host reads its keys, in order, as a list of rules. */
export type PermissionConfig = Record<string, Effect | Record<string, Effect>>

/** The rules that 1.x starts every agent with. It also allows reading from each skill's folder. */
export function defaultRules(skillFolders: string[]): Rule[] {
  return rulesFromConfig({
    "*": "allow",
    doom_loop: "ask",
    external_directory: { "*": "ask", ...Object.fromEntries(skillFolders.map((folder) => [`${folder}/*`, "allow"])) },
    question: "deny",
    plan_enter: "deny",
    plan_exit: "deny",
    read: { "*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" },
  })
}

/**
 * The config that decides every call as `rules` do. A key can stand only once, so a wildcard action gains a star each
 * time it returns, and each plain action comes last, with all the rules that concern it.
 */
export function toPermissionConfig(rules: Rule[]): PermissionConfig {
  const config: PermissionConfig = {}
  const wild: Rule[] = []
  const plain = new Map<string, Rule[]>()
  for (const rule of rules) {
    if (hasWildcard(rule.action)) {
      config[freeSpelling(rule.action, config)] = patternMap([rule])
      wild.push(rule)
      for (const [action, own] of plain) if (matchesWildcard(rule.action, action)) own.push(rule)
    } else {
      const action = nameToV1(rule.action)
      // A rule for every resource makes all before it void.
      const earlier =
        rule.resource === "*"
          ? []
          : (plain.get(action) ?? wild.filter((other) => matchesWildcard(other.action, action)))
      earlier.push(rule)
      plain.set(action, earlier)
    }
  }
  for (const [action, own] of plain) config[action] = patternMap(own)
  return config
}

/** `config` with rules after its own. None is spelt `task`: a rule of that name lets a subagent start subagents. */
export function appendRules(config: PermissionConfig, rules: Rule[]): PermissionConfig {
  const appended = { ...config }
  for (const [action, patterns] of Object.entries(toPermissionConfig(rules))) {
    const key = hasWildcard(action) ? freeSpelling(action, appended) : `${action} *`
    // A plain action has no third spelling, so its key moves to the end with all that concerned it so far.
    const earlier = key in appended ? Object.entries(appended).filter(([other]) => matchesWildcard(other, action)) : []
    delete appended[key]
    appended[key] = patternMap(
      [...earlier.map(([, value]) => value), patterns].flatMap((value) => rulesFromConfig({ value })),
    )
  }
  return appended
}

function freeSpelling(action: string, taken: PermissionConfig): string {
  let key = action
  while (key in taken) key = key.includes("*") ? key.replace("*", "**") : `${key} *`
  return key
}

function patternMap(rules: Rule[]): Effect | Record<string, Effect> {
  const last = rules.at(-1)
  if (last?.resource === "*") return last.effect
  let patterns: Record<string, Effect> = {}
  for (const { resource, effect } of rules) {
    if (resource === "*") patterns = {}
    delete patterns[resource]
    patterns[resource] = effect
  }
  return patterns
}
