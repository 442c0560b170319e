import {
  type Agent,
  type Definition,
  type Fields,
  isBuiltInAgent,
  isRecord,
  loadDefinition,
  type Problem,
  readAgent,
  readCommand,
  readInstruction,
  readSkill,
} from "@opencode-kit/core"
import { type Item, PLUGIN_ROOT, pathFrom } from "./content.ts"
import type { Found } from "./files.ts"

/** An item while its source is being read. */
export interface Read extends Found {
  item: Item
  text: string
}

const READERS = { skills: readSkill, agents: agentFrom, commands: readCommand, instructions: readInstruction }

export function readDefinition(found: Found, root: string): Read {
  const { place, file, name } = found
  const problems: Problem[] = []
  let text = ""
  const read = (fields: Fields): Item["value"] => {
    text = fields.definition.text
    fields.definition.dialect = dialectOf(fields, found)
    return READERS[place.kind](fields, root)
  }
  const value = loadDefinition({ name, file, dialect: "opencode" }, read, problems)
  const item = {
    kind: place.kind,
    names: place.kind === "instructions" ? [pathFrom(root, file), name] : [name],
    value,
    problems: problems.length > 0 ? problems : undefined,
    pluginRoot: text.includes(PLUGIN_ROOT) ? (place.bundle?.folder ?? root) : undefined,
  } as Item
  if (item.kind === "commands" && item.value?.syntax === "opencode" && /!`[^`]+`/.test(item.value.template)) {
    item.hasShell = true
  }
  // A bundle's commands and prose call its agents by the names in their front matter.
  if (item.kind === "agents" && place.bundle && item.value && /^[\w-]+$/.test(item.value.title ?? "")) {
    item.value.name = item.value.title ?? name
  }
  return { ...found, item, text }
}

function agentFrom(fields: Fields): Agent | undefined {
  const { text, dialect } = fields.definition
  if (dialect !== "copilot" && !text.trimStart().startsWith("---")) {
    fields.note("A file with no front matter is not an agent", 'Give it a "description" if it is one.')
    return undefined
  }
  const agent = readAgent(fields)
  if (agent && dialect === "copilot" && isBuiltInAgent(agent.name)) agent.name += "-copilot"
  return agent
}

function dialectOf(fields: Fields, { file, place }: Found): Definition["dialect"] {
  if (/\.(agent|chatmode|prompt|instructions)\.md$/i.test(file)) return "copilot"
  if (place.kind !== "agents") return place.dialect ?? "opencode"
  if (place.dialect !== "copilot" && fields.value("mode") !== undefined) return "opencode"
  return place.dialect ?? (isClaudeAgent(fields) ? "claude" : "opencode")
}

/** By values that OpenCode would reject, or keys that it would hand to the model's provider. */
function isClaudeAgent(fields: Fields): boolean {
  const [tools, model, color] = ["tools", "model", "color"].map((key) => fields.value(key))
  return (
    (tools !== undefined && !isRecord(tools)) ||
    (typeof model === "string" && !model.includes("/")) ||
    /^(red|blue|green|yellow|purple|orange|pink|cyan|magenta)$/i.test(String(color)) ||
    ["disallowedTools", "permissionMode", "mcpServers", "hooks"].some((key) => key in fields.rest())
  )
}
