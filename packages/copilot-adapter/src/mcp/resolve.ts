import { resolve } from "node:path"
import { type Agent, FileError, type McpServer, mcpAction, readText } from "@opencode-kit/core"
import type { Scan } from "../scan.ts"
import type { ServerDefinition } from "./read.ts"
import { fillVariables } from "./variables.ts"

/** The servers to start: those that are `allowed` and lack nothing. The others are `off`, but checked for `doctor`. */
export function resolveServers(
  definitions: ServerDefinition[],
  allowed: Set<ServerDefinition>,
  agents: Agent[],
  scan: Scan,
): { servers: McpServer[]; off: ServerDefinition[] } {
  const servers: McpServer[] = []
  const off: ServerDefinition[] = []
  // An agent's server must not take the name of one that is for everyone.
  for (const definition of definitions.toSorted((a, b) => Number(Boolean(a.agent)) - Number(Boolean(b.agent)))) {
    const server = scan.attempt(definition.file, () => resolveServer(definition, allowed.has(definition), scan))
    if (!server || !allowed.has(definition)) off.push(definition)
    else if (definition.agent === undefined) servers.push(server)
    else if (agents.find(({ name }) => name === definition.agent)?.file === definition.file) {
      addForAgents(
        server,
        agents.filter(({ file }) => file === definition.file),
        servers,
      )
    } else off.push(definition)
  }
  return { servers, off }
}

/** Agents share a server that they define alike. One that differs from its namesake gets a name of its own. */
function addForAgents(server: McpServer, owners: Agent[], servers: McpServer[]): void {
  const settings = ({ transport, tools, timeoutMs }: McpServer): string => JSON.stringify([transport, tools, timeoutMs])
  const namesake = servers.find(({ name }) => name === server.name)
  const isShared = namesake !== undefined && settings(namesake) === settings(server)
  const name = namesake && !isShared ? `${server.name}-${owners[0]?.name}` : server.name
  const names = owners.map((owner) => owner.name)
  if (isShared) namesake.agents?.push(...names)
  else servers.push({ ...server, name, agents: names })

  const [written, given] = [mcpAction(server.name, ""), mcpAction(name, "")]
  for (const owner of owners) {
    owner.tools &&= owner.tools.map((rule) =>
      rule.action.startsWith(written) ? { ...rule, action: given + rule.action.slice(written.length) } : rule,
    )
    // Tells hierarchy-guard that the agent's own definition names this server.
    if (!owner.tools) owner.rules = [{ action: `${given}*`, resource: "*", effect: "allow" }, ...owner.rules]
  }
}

function resolveServer(definition: ServerDefinition, isAllowed: boolean, scan: Scan): McpServer {
  const { name, file, folder, entry } = definition
  const fail = (cause: string, remedy: string): never => {
    throw new FileError({ file, message: `The MCP server "${name}" is off: ${cause}`, remedy })
  }
  const missing = new Set<string>()
  const envFile = entry.envFile && resolve(folder, fillVariables(entry.envFile, definition, process.env, missing))
  if (envFile && !scan.has(envFile)) fail(`its envFile ${entry.envFile} does not exist`, "Create that file.")
  // Before trust, a repository gets no file of its choosing read.
  const fromFile = envFile && isAllowed ? process.getBuiltinModule("node:util").parseEnv(readText(envFile) ?? "") : {}
  const env = { ...process.env, ...fromFile }
  const fill = (text: string): string => fillVariables(text, definition, env, missing)
  const fillMap = (map: Record<string, string | null> | null | undefined): Record<string, string> =>
    Object.fromEntries(
      Object.entries(map ?? {}).flatMap(([key, value]) => (value === null ? [] : [[key, fill(value)]])),
    )

  const isLocal = entry.command && (!entry.url || entry.type === "local" || entry.type === "stdio")
  const transport: McpServer["transport"] = isLocal
    ? {
        type: "local",
        command: [entry.command ?? "", ...(entry.args ?? [])].map(fill),
        cwd: resolve(folder, fill(entry.cwd ?? ".")),
        environment: { ...(fromFile as Record<string, string>), ...fillMap(entry.env) },
      }
    : { type: "remote", url: fill(entry.url ?? ""), headers: fillMap(entry.headers) }
  if (missing.size > 0 && (isAllowed || !envFile))
    fail(`no value for ${[...missing].join(", ")}`, "Set that in OpenCode's environment.")
  if (transport.type === "remote" && isAllowed) {
    if (!/^https?:\/\//i.test(transport.url) || !URL.canParse(transport.url))
      fail("its url is not an HTTP URL", "Correct it.")
    const broken = Object.entries(transport.headers).find(([, value]) => /[\r\n\0]/.test(value))
    if (broken) fail(`the header ${broken[0]} would hold a line break`, "Correct its value.")
  }
  const tools = typeof entry.tools === "string" ? entry.tools.split(",").map((tool) => tool.trim()) : entry.tools
  return {
    name,
    file,
    transport,
    timeoutMs: entry.timeout ?? undefined,
    tools: tools?.includes("*") ? undefined : (tools ?? undefined),
  }
}
