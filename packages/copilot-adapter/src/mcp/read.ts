import { sep } from "node:path"
import { isRecord } from "@opencode-kit/core"
import * as v from "valibot"
import { checkEntry, Duration, type Origin, Scalar } from "../origin.ts"
import type { Scan } from "../scan.ts"

const Texts = v.nullish(v.record(v.string(), v.nullable(Scalar)))
const Entry = v.object({
  type: v.nullish(
    v.pipe(v.string(), v.toLowerCase(), v.picklist(["local", "stdio", "http", "streamable-http", "sse", "remote"])),
  ),
  command: v.nullish(v.string()),
  args: v.nullish(v.array(Scalar)),
  cwd: v.nullish(v.string()),
  env: Texts,
  envFile: v.nullish(v.string()),
  url: v.nullish(v.string()),
  headers: Texts,
  tools: v.nullish(v.union([v.array(v.string()), v.string()])),
  timeout: Duration,
  disabled: v.nullish(v.boolean()),
})

/** A server as written, with its variables still in it. */
export interface ServerDefinition extends Origin {
  name: string
  entry: v.InferOutput<typeof Entry>
  /** VS Code's file has no `$NAME` variables. */
  isVsCode: boolean
  /** The defaults of its `${input:…}` variables. */
  inputDefaults: Record<string, string>
}

export function readServerFile(
  content: Record<string, unknown> | undefined,
  origin: Origin,
  scan: Scan,
): ServerDefinition[] {
  if (!content) return []
  const { inputs, sandbox, $schema: _, servers, mcpServers, ...unwrapped } = content
  if (sandbox)
    scan.report(
      "note",
      origin.file,
      '"sandbox" has no effect: servers run unconfined',
      "Mind that when you trust them.",
    )
  const defaults = (Array.isArray(inputs) ? inputs : [])
    .filter(isRecord)
    .filter((input) => typeof input.default === "string")
  const inputDefaults = Object.fromEntries(defaults.map((input) => [input.id, input.default]))
  const maps = servers || mcpServers ? [servers, mcpServers].filter(Boolean) : [unwrapped]
  return maps.flatMap((map) => readServers(map, origin, scan)).map((server) => ({ ...server, inputDefaults }))
}

export function readServers(map: unknown, origin: Origin, scan: Scan): ServerDefinition[] {
  const { file } = origin
  if (!isRecord(map)) {
    scan.report("error", file, "MCP servers must be a map of names to servers", "Correct it; they are left out.")
    return []
  }
  return Object.entries(map).flatMap(([name, raw]) => {
    const label = `The MCP server "${name}"`
    const entry = checkEntry(Entry, raw, { label, file, scan })
    if (!entry || entry.disabled) return []
    if (entry.type === "sse") {
      scan.report(
        "note",
        file,
        `${label} uses SSE, which OpenCode 2.x does not speak`,
        "Use its Streamable HTTP address.",
      )
    }
    if (entry.command || entry.url)
      return [{ ...origin, name, entry, isVsCode: file.endsWith(`.vscode${sep}mcp.json`), inputDefaults: {} }]
    scan.report("error", file, `${label} needs a "command" or a "url"`, "Correct it; this entry is left out.")
    return []
  })
}
