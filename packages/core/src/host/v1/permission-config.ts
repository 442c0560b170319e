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
  const plain = new Set<string>()
  const named = rules.map((rule) => ({ ...rule, action: nameToV1(rule.action) }))
  for (const rule of named) {
    if (hasWildcard(rule.action)) config[freeSpelling(rule.action, config)] = patternMap([rule])
    else plain.add(rule.action)
  }
  for (const action of plain) {
    config[action] = patternMap(
      named.filter(
        (rule) => rule.action === action || (hasWildcard(rule.action) && matchesWildcard(rule.action, action)),
      ),
    )
  }
  return config
}

/** `config` with rules after its own. None is spelt `task`: a rule of that name lets a subagent start subagents. */
export function appendRules(config: PermissionConfig, rules: Rule[]): PermissionConfig {
  const appended = { ...config }
  for (const [action, patterns] of Object.entries(toPermissionConfig(rules))) {
    const key = hasWildcard(action) ? freeSpelling(action, appended) : `${action} *`
    const earlier = key === `${action} *` ? appended[key] : undefined
    delete appended[key]
    appended[key] = typeof earlier === "object" && typeof patterns === "object" ? { ...earlier, ...patterns } : patterns
  }
  return appended
}

function freeSpelling(action: string, taken: PermissionConfig): string {
  let key = action
  while (key in taken) key = key.includes("*") ? key.replace("*", "**") : `${key} *`
  return key
}

function patternMap(rules: Rule[]): Effect | Record<string, Effect> {
  const relevant = rules.slice(
    Math.max(
      0,
      rules.findLastIndex(({ resource }) => resource === "*"),
    ),
  )
  if (relevant.length === 1 && relevant[0]?.resource === "*") return relevant[0].effect
  const patterns = new Map<string, Effect>()
  for (const { resource, effect } of relevant) {
    patterns.delete(resource)
    patterns.set(resource, effect)
  }
  return Object.fromEntries(patterns)
}
