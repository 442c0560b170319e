import type { Agent } from "../catalog/catalog.ts"
import type { Rule } from "../permissions/rules.ts"

/** Turns the `agents` lists of one repository into rules. Being listed overrides `disable-model-invocation`. */
export function linkAgents(agents: Agent[]): void {
  for (const agent of agents) {
    if (!agent.delegates) continue
    const allowed = agent.delegates.map((written): Rule => {
      const target = findAgent(agents, written)
      target?.callers?.push(agent.name)
      // VS Code calls its built-in agents "Explore" and "Plan".
      const builtIn = /^(explore|plan)$/i.test(written) ? written.toLowerCase() : written
      return { action: "subagent", resource: target?.name ?? builtIn, effect: "allow" }
    })
    agent.rules.unshift({ action: "subagent", resource: "*", effect: "deny" }, ...allowed)
  }
}

/** Copilot files refer to an agent by its display name, or else by its file's. */
export function findAgent(agents: Agent[], written: string): Agent | undefined {
  const lower = written.toLowerCase()
  return (
    agents.find(({ title }) => title === written) ??
    agents.find(({ name }) => name === written || name === `${written}-copilot`) ??
    agents.find(({ name, title }) => name.toLowerCase() === lower || title?.toLowerCase() === lower)
  )
}
