import type { Agent } from "../catalog/catalog.ts"
import { UserError } from "../errors.ts"
import { nameFromV1 } from "../host/v1/names.ts"
import { effectOf, type Rule, rulesFromConfig } from "../permissions/rules.ts"
import { isRecord } from "../records.ts"
import type { Fields } from "./fields.ts"
import { readModels } from "./models.ts"
import { rulesForTool } from "./tool-names.ts"
import { readToolList } from "./tools.ts"

/** Undefined for an agent that disables itself. Pass a folder's agents through `linkAgents` afterwards. */
export function readAgent(fields: Fields): Agent | undefined {
  const { name, file, dialect } = fields.definition
  if (fields.flag("disable") ?? fields.flag("disabled")) return undefined
  const title = fields.text("name")
  const delegates = fields.list("agents")
  const agent: Agent = {
    name,
    file,
    title,
    description: fields.text("description") ?? title ?? name,
    prompt: [fields.body || fields.text("prompt"), preloadedSkills(fields), handoffs(fields)]
      .filter(Boolean)
      .join("\n\n"),
    ...availability(fields),
    delegates: delegates?.includes("*") ? undefined : delegates,
    models: readModels(fields),
    tools: isRecord(fields.value("tools")) ? undefined : readToolList(fields, "tools"),
    rules: ownRules(fields),
    color: color(fields),
    steps:
      Math.floor(fields.number("steps") ?? fields.number("maxSteps") ?? fields.number("maxTurns") ?? 0) || undefined,
    temperature: fields.number("temperature"),
    topP: fields.number("top_p"),
  }
  const options = fields.value("options")
  // OpenCode hands the fields that it does not know to the provider.
  if (dialect === "opencode") agent.options = { ...fields.rest(), ...(isRecord(options) ? options : {}) }
  else fields.noteUnused()
  return agent
}

function availability(fields: Fields): Pick<Agent, "mode" | "hidden" | "callers"> {
  const { dialect } = fields.definition
  const isSelectable = fields.flag("user-invocable") ?? fields.flag("user-invokable") ?? dialect !== "claude"
  const isInferred = fields.flag("infer") ?? true
  const isDelegable = !(fields.flag("disable-model-invocation") ?? !isInferred)
  const callers = isDelegable ? undefined : []
  if (dialect !== "opencode") {
    return { mode: isSelectable ? "all" : "subagent", hidden: !isSelectable && dialect === "copilot", callers }
  }
  const mode = fields.text("mode")?.toLowerCase() ?? (isSelectable ? "all" : "subagent")
  if (mode !== "all" && mode !== "primary" && mode !== "subagent")
    return fields.fail("mode", "all, primary or subagent")
  return { mode, hidden: fields.flag("hidden"), callers }
}

/** In the order in which OpenCode lets one override another. What only denies comes last. */
function ownRules(fields: Fields): Rule[] {
  const disallowed = fields.list("disallowedTools")?.flatMap(rulesForTool) ?? []
  return [
    ...toolSwitches(fields),
    ...checked(fields, "permission", rulesFromConfig),
    ...checked(fields, "permissions", (value) =>
      Array.isArray(value) ? value.map(listedRule) : rulesFromConfig(value),
    ),
    ...disallowed.filter(({ action }) => action !== "execute").map((rule): Rule => ({ ...rule, effect: "deny" })),
  ]
}

/** OpenCode's older form, `tools: { bash: false }`. */
function toolSwitches(fields: Fields): Rule[] {
  const switches = fields.value("tools")
  return Object.entries(isRecord(switches) ? switches : {}).map(([tool, value]) => {
    if (!/^(true|false)$/i.test(String(value))) fields.fail("tools", "a list, or a map of tools to true or false")
    const [only, second] = rulesForTool(tool)
    const action = only && !second ? only.action : tool
    return { action, resource: "*", effect: /^true$/i.test(String(value)) ? "allow" : "deny" }
  })
}

function listedRule(entry: unknown): Rule {
  const { action, resource = "*", effect } = isRecord(entry) ? entry : {}
  if (typeof action !== "string" || typeof resource !== "string") throw new UserError("A rule needs an action")
  return { action: nameFromV1(action), resource, effect: effectOf(effect) }
}

function checked(fields: Fields, key: string, read: (value: unknown) => Rule[]): Rule[] {
  try {
    return read(fields.value(key))
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return fields.fail(key, 'rules whose effect is "allow", "ask" or "deny"')
  }
}

const COLORS = new Map(
  Object.entries({
    red: "#ef4444",
    orange: "#f97316",
    yellow: "#eab308",
    green: "#22c55e",
    cyan: "#06b6d4",
    blue: "#3b82f6",
    purple: "#a855f7",
    magenta: "#d946ef",
    pink: "#ec4899",
  }),
)

/** Only hex works on both hosts, and anything else makes 1.x reject its whole config. */
function color(fields: Fields): string | undefined {
  const written = fields.text("color")?.toLowerCase()
  if (written === undefined || /^#[0-9a-f]{6}$/.test(written)) return written
  if (!COLORS.has(written)) fields.note(`The colour "${written}" has no effect`, 'Write it as "#rrggbb".')
  return COLORS.get(written)
}

function preloadedSkills(fields: Fields): string | undefined {
  const skills = fields.list("skills")
  return skills?.length ? `Before you start, load these skills with the skill tool: ${skills.join(", ")}.` : undefined
}

function handoffs(fields: Fields): string | undefined {
  const value = fields.value("handoffs")
  if (!value) return undefined
  const steps = (Array.isArray(value) ? value : [value]).filter(isRecord).map(({ label, agent, prompt }) => {
    const request = prompt ? ` and ask: "${String(prompt).trim()}"` : ""
    return `- ${label ?? agent}: switch to the "${agent === "agent" ? "build" : agent}" agent${request}`
  })
  if (steps.length === 0) return undefined
  return ["When you have finished, suggest these next steps to the user. Do not take them yourself.", ...steps].join(
    "\n",
  )
}
