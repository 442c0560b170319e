import { redactUrls } from "./redact.ts"
import { lostRules } from "./rules.ts"
import { list, type Settings, section, type Value } from "./settings.ts"

const NAMES_OF: Record<string, (settings: Settings) => string[]> = {
  "top-level key": (settings) => [...settings.keys()],
  "MCP server": mcpServers,
  provider: (settings) => [...section(settings, "provider").keys(), ...section(settings, "providers").keys()],
  plugin: (settings) => [...list(settings.get("plugin")), ...list(settings.get("plugins"))].flatMap(pluginName),
}

/** What `live` has and `wanted` would drop, in the shapes of both OpenCode generations. */
export function lossesOf(live: Settings, wanted: Settings): string[] {
  const dropped = Object.entries(NAMES_OF).flatMap(([kind, namesOf]) => {
    const kept = new Set(namesOf(wanted))
    return namesOf(live).flatMap((name) => (kept.has(name) ? [] : [`the ${kind} "${name}"`]))
  })
  return [...dropped.map((loss) => redactUrls(loss, [], () => "<secret>")), ...lostRules(live, wanted)]
}

function mcpServers(settings: Settings): string[] {
  return [...section(settings, "mcp")].flatMap(([name, value]) => {
    // In 2.x these two keys are settings, but a 1.x server may bear their names.
    const isServer = typeof section(value).get("type") === "string"
    if (name === "servers" && !isServer) return [...section(value).keys()]
    return name === "timeout" && !isServer ? [] : [name]
  })
}

/** Without its version, since an upgrade drops nothing. */
function pluginName(entry: Value): string[] {
  const specifier = Array.isArray(entry) ? entry[0] : entry instanceof Map ? entry.get("package") : entry
  return typeof specifier === "string" ? [specifier.replace(/^((?:@[\w.-]+\/)?[\w.-]+)@[^:/]*$/, "$1")] : []
}
