import { importedRules, sharedLimits } from "../../catalog/agent-rules.ts"
import type { Agent } from "../../catalog/catalog.ts"
import { agentMode, agentPrompt, type Delivery } from "../../catalog/delivery.ts"
import { ownSkillFolders } from "../../catalog/own-definitions.ts"
import { isFolder } from "../../documents/walk.ts"
import { isInside } from "../../folders.ts"
import { narrowing, rulesFromConfig } from "../../permissions/rules.ts"
import type { V1Agent, V1Config } from "./config.ts"
import { appendRules, defaultRules, type PermissionConfig, toPermissionConfig } from "./permission-config.ts"

export function addAgents(delivery: Delivery, config: V1Config): void {
  const agents = delivery.winners("agents").filter(({ name }) => !config.agent?.[name])
  delivery.source.delivered.agents = new Map(agents.map((agent) => [agent.name, agent]))
  const permissionOf = permissionsFor(delivery, config)
  const entries = agents.map((agent) => [agent.name, agentEntry(delivery, agent, () => permissionOf(agent))])
  const limited = limitedAgents(delivery, config)
  if (entries.length + limited.length > 0)
    config.agent = { ...config.agent, ...Object.fromEntries([...limited, ...entries]) }
}

function agentEntry({ host, attempt }: Delivery, agent: Agent, resolve: () => PermissionConfig): V1Agent {
  const { description, hidden, color, steps, temperature, topP, options } = agent
  let permission: PermissionConfig | undefined
  return {
    description,
    prompt: agentPrompt(agent, host),
    mode: agentMode(agent),
    ...{ hidden, color, steps, temperature, top_p: topP, options },
    // Worked out when the host asks, since a plugin that loads later may still tighten the user's rules.
    get permission() {
      permission ??= attempt(`resolving the rules of ${agent.file}`, resolve) ?? { "*": "deny" }
      return permission
    },
    set permission(value) {
      permission = value
    },
  }
}

function permissionsFor({ host, sources }: Delivery, config: V1Config): (agent: Agent) => PermissionConfig {
  let resolve: ((agent: Agent) => PermissionConfig) | undefined
  return (agent) => {
    resolve ??= resolver()
    return resolve(agent)
  }

  function resolver(): (agent: Agent) => PermissionConfig {
    const base = [...defaultRules(outsideSkillFolders(host.directory, config)), ...rulesFromConfig(config.permission)]
    const [rulesOf, limitsOf] = [importedRules(base), sharedLimits(sources)]
    return (agent) => {
      const [own, limits] = [rulesOf(agent), limitsOf(agent.name)]
      const permission = toPermissionConfig(own)
      return limits.length === 0 ? permission : appendRules(permission, narrowing([...base, ...own], limits))
    }
  }
}

function outsideSkillFolders(directory: string, config: V1Config): string[] {
  const folders = [...ownSkillFolders(directory).filter(isFolder), ...(config.skills?.paths ?? [])]
  return folders.filter((folder) => !isInside(directory, folder))
}

/** The built-in and the user's own agents, where this catalog keeps a server or a subagent from them. */
function limitedAgents({ source, sources }: Delivery, config: V1Config): [string, V1Agent][] {
  const limitsOf = sharedLimits([source])
  const names = new Set(["build", "plan", "general", "explore", ...Object.keys(config.agent ?? {})])
  return [...names].flatMap((name): [string, V1Agent][] => {
    const limits = limitsOf(name)
    const isImported = sources.some(({ delivered }) => delivered.agents.has(name))
    if (limits.length === 0 || isImported) return []
    const entry = config.agent?.[name] ?? {}
    const isToolless = ["explore", "title", "summary", "compaction"].includes(name)
    const base = [isToolless ? "deny" : "allow", config.permission, entry.permission].flatMap(rulesFromConfig)
    return [[name, { ...entry, permission: appendRules(entry.permission ?? {}, narrowing(base, limits)) }]]
  })
}
