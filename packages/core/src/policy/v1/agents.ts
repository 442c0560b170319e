import { mcpAction } from "../../documents/tool-names.ts"
import type { Host } from "../../host/host.ts"
import { nameToV1 } from "../../host/v1/names.ts"
import type { V1 } from "../../host/v1/native.ts"
import { type Effect, type Rule, rulesFromConfig } from "../../permissions/rules.ts"
import { definitionOf } from "../definition.ts"
import { ORIGINS, type Policies, type Policy, type PolicySource } from "../policy.ts"

interface NativeAgent {
  name: string
  mode: string
  hidden?: boolean
  permission: { permission: string; pattern: string; action: Effect }[]
}

interface NativeConfig {
  permission?: unknown
  agent?: Record<string, { permission?: unknown } | undefined>
  mcp?: Record<string, unknown>
}

export interface Agents extends PolicySource {
  isMcpTool(tool: string): boolean
}

const RESTRICTED_BY_DEFAULT = ["plan", "explore"]

/** Reads the agents once: 1.x starts its plugins afresh when its config changes. */
export function watchAgents(host: Host, { input, hook }: V1): Agents {
  let config: NativeConfig = {}
  let loading: Promise<Policies> | undefined
  // Later plugins change this same object, so it is whole by the time that it is read.
  hook("config", (merged) => {
    config = merged
  })

  async function read(): Promise<Policies> {
    try {
      const { data } = await input.client.app.agents({ throwOnError: true })
      const agents = (data as unknown as NativeAgent[]).map((agent) => policyOf(host, agent, config))
      return { delegateAction: nameToV1("subagent"), agents }
    } catch (error) {
      loading = undefined
      throw error
    }
  }

  return {
    load: () => (loading ??= Promise.resolve().then(read)),
    isKnownToDeny: (agent) =>
      RESTRICTED_BY_DEFAULT.includes(agent) ||
      JSON.stringify([config.permission, config.agent?.[agent]?.permission]).includes('"deny"'),
    isMcpTool: (tool) => Object.keys(config.mcp ?? {}).some((server) => tool.startsWith(mcpAction(server, ""))),
  }
}

/** The host lists its defaults, the global rules, the agent's own, and then leave to read cut-off tool output. */
function policyOf(host: Host, { name, mode, hidden, permission }: NativeAgent, config: NativeConfig): Policy {
  const own = writtenRules(config.agent?.[name]?.permission)
  const { origin, grants } = definitionOf(host, name, own)
  const last = permission.at(-1)
  const ownEnd = permission.length - (last?.action === "allow" && /tool-output[\\/]\*$/.test(last.pattern) ? 1 : 0)
  const ownStart = ownEnd - own.length
  const globalStart = ownStart - writtenRules(config.permission).length
  const originAt = (index: number): string => {
    if (index < globalStart || index >= ownEnd) return ORIGINS.builtIn
    return index < ownStart ? ORIGINS.global : origin
  }
  return {
    agent: name,
    isSubagent: mode !== "primary",
    isHidden: hidden === true,
    rules: permission.map((rule, index) => ({
      action: rule.permission,
      resource: rule.pattern,
      effect: rule.action,
      origin: originAt(index),
    })),
    grants: grants.map((rule) => ({ ...rule, action: nameToV1(rule.action) })),
  }
}

/** 1.x does not validate what a plugin adds. One such agent must not hide the others' rules. */
function writtenRules(permission: unknown): Rule[] {
  try {
    return rulesFromConfig(permission)
  } catch {
    return []
  }
}
