import type { McpServer } from "../../catalog/catalog.ts"
import type { Delivery } from "../../catalog/delivery.ts"
import { addAgents } from "./agents.ts"
import { addCommands } from "./commands.ts"
import type { V1Config } from "./config.ts"
import { useImportedModels } from "./models.ts"
import type { V1 } from "./native.ts"
import { addSkills } from "./skills.ts"

/** 1.x takes definitions once, through its config. It checks nothing that is added there. */
export function deliverToV1(delivery: Delivery, native: V1): void {
  native.hook("config", (hostConfig) => {
    const config = hostConfig as V1Config
    const { attempt } = delivery
    attempt("adding MCP servers", () => addServers(delivery, config))
    const skills = attempt("adding skills", () => addSkills(delivery, config)) ?? []
    attempt("adding agents", () => addAgents(delivery, config))
    attempt("adding commands", () => {
      const turns = addCommands(delivery, native, config, skills)
      useImportedModels(delivery, native, turns)
    })
  })
}

function addServers({ source, winners }: Delivery, config: V1Config): void {
  const servers = winners("servers").filter(({ name }) => !config.mcp?.[name])
  source.delivered.servers = servers
  if (servers.length > 0) config.mcp = { ...config.mcp, ...Object.fromEntries(servers.map(serverEntry)) }
}

function serverEntry({ name, transport, timeoutMs }: McpServer): [string, object] {
  return [name, { ...transport, timeout: timeoutMs }]
}
