import type { AgentEditor } from "@opencode/plugin/promise/agent"
import { importedRules, sharedLimits } from "../../catalog/agent-rules.ts"
import type { Agent } from "../../catalog/catalog.ts"
import { agentMode, agentPrompt, type Delivery } from "../../catalog/delivery.ts"
import type { Model } from "../../catalog/resolve-model.ts"
import { narrowing, type Rule } from "../../permissions/rules.ts"
import type { CatalogSource } from "../registry.ts"

type HostAgent = NonNullable<ReturnType<AgentEditor["get"]>>

// The user's config is applied between the two steps below. It gives its global rules to the agents that exist by
// then, and merges its own agents into those of the same name. So the first step only creates blank agents, and the
// second fills those that still look like a blank one that no config names.
const probeName = ({ source }: Delivery): string => `opencode-kit-blank-${source.rank}`

export function reserveAgents(delivery: Delivery, editor: AgentEditor): void {
  const names = delivery.winners("agents").flatMap(({ name }) => (editor.get(name) ? [] : [name]))
  for (const name of names) editor.update(name, () => undefined)
  if (names.length > 0) editor.update(probeName(delivery), (probe) => void Object.assign(probe, { hidden: true }))
  delivery.source.unfinished = new Set(names.length > 0 ? [...names, probeName(delivery)] : [])
}

export function completeAgents(delivery: Delivery, editor: AgentEditor, models: Model[]): void {
  const { source, sources, attempt } = delivery
  const reserved = source.unfinished
  source.unfinished = new Set()
  const probe = editor.get(probeName(delivery))
  const blank = probe && outline({ ...probe, hidden: false })
  editor.remove(probeName(delivery))
  const isBlank = (agent: HostAgent | undefined): boolean => agent !== undefined && outline(agent) === blank
  const agents = delivery.winners("agents").filter(({ name }) => reserved.has(name) && isBlank(editor.get(name)))
  source.delivered.agents = new Map(agents.map((agent) => [agent.name, agent]))

  // Blank agents all have the probe's rules.
  const rulesOf = importedRules((probe?.permissions ?? []) as Rule[])
  for (const agent of agents) {
    const isFilled = attempt(`adding ${agent.file}`, () => {
      editor.update(agent.name, (target) => fill(target, agent, rulesOf(agent), delivery, models))
      return true
    })
    if (!isFilled) editor.remove(agent.name)
  }
  limitAgents(editor, source, sources, reserved)
}

/** Another catalog's blank agents must stay blank, so it applies our limits to them itself when its turn comes. */
function limitAgents(
  editor: AgentEditor,
  source: CatalogSource,
  sources: CatalogSource[],
  reserved: Set<string>,
): void {
  const ownLimits = sharedLimits([source])
  const limitsSoFar = sharedLimits(sources.filter(({ unfinished }) => unfinished.size === 0))
  for (const { id } of editor.list()) {
    const limits = (reserved.has(id) ? limitsSoFar : ownLimits)(id)
    if (limits.length === 0 || sources.some(({ unfinished }) => unfinished.has(id))) continue
    editor.update(id, ({ permissions }) => permissions.push(...narrowing(permissions as Rule[], limits)))
  }
}

function outline(agent: HostAgent): string {
  return JSON.stringify({ ...agent, id: undefined, name: undefined })
}

function fill(target: HostAgent, agent: Agent, rules: Rule[], delivery: Delivery, models: Model[]): void {
  const { description, color, steps, temperature, topP, options, callers } = agent
  const model = delivery.chooseModel(agent, models)
  const fields = {
    description,
    system: agentPrompt(agent, delivery.host),
    mode: agentMode(agent),
    // 2.x does not offer a hidden agent to the model either. A subagent is already out of the picker.
    hidden: agent.hidden === true && (agent.mode === "primary" || callers?.length === 0),
    model: model && { providerID: model.provider, id: model.id },
    color,
    steps,
  }
  Object.assign(target, defined(fields))
  Object.assign(target.request.body, defined({ ...options, temperature, top_p: topP }))
  target.permissions.push(...rules.map((rule) => ({ ...rule })))
}

function defined(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined))
}
