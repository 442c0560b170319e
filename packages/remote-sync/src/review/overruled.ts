import {
  type Agent,
  configFiles,
  decide,
  type Problem,
  type Rule,
  readConfig,
  rulesFromConfig,
  UserError,
} from "@opencode-kit/core"
import { describeCall } from "./rules.ts"

/** What both hosts ask about unless the user says otherwise. */
const DEFAULTS = rulesFromConfig({ external_directory: "ask", doom_loop: "ask" })

/** A note for each agent that allows itself what the user's rules do not. */
export function overruledNotes(agents: Agent[], directory: string): Problem[] {
  const own = [...DEFAULTS, ...configFiles(directory).flatMap(rulesIn)]
  return agents.flatMap(({ name, file, tools = [], rules }): Problem[] => {
    const overruled = [...tools, ...rules].flatMap((rule) => {
      const effect = decide(own, rule.action, rule.resource)?.effect ?? "allow"
      return rule.effect === "allow" && effect !== "allow" ? [`${describeCall(rule)} (${effect})`] : []
    })
    if (overruled.length === 0) return []
    const message = `Your rules overrule what the agent "${name}" allows itself: ${[...new Set(overruled)].join(", ")}`
    return [{ severity: "note", file, message, remedy: "To grant it, allow it in your own config." }]
  })
}

function rulesIn(file: string): Rule[] {
  const { permission, permissions } = readConfig(file)
  try {
    return [...rulesFromConfig(permission), ...(Array.isArray(permissions) ? permissions.filter(isRule) : [])]
  } catch (error) {
    // OpenCode itself reports a broken config.
    if (error instanceof UserError) return []
    throw error
  }
}

function isRule(rule: Partial<Rule> | null): rule is Rule {
  return [rule?.action, rule?.resource, rule?.effect].every((part) => typeof part === "string")
}
