import { type Catalog, findAgent, isBuiltInAgent, ownDefinitions } from "@opencode-kit/core"

/** Points each prompt file at its agent. Where both list tools, the prompt's list replaces the agent's. */
export function linkPrompts({ agents, commands, problems }: Catalog, directory: string): void {
  let ownAgents: string[] | undefined
  const isOwn = (name: string): boolean => {
    ownAgents ??= ownDefinitions(directory).flatMap((own) => (own.kind === "agent" ? [own.name] : []))
    return ownAgents.includes(name)
  }
  for (const command of commands) {
    if (!command.agent) continue
    const agent = findAgent(agents, command.agent)
    if (!agent) {
      if (isBuiltInAgent(command.agent) || isOwn(command.agent)) continue
      const message = `There is no Copilot agent "${command.agent}"; the prompt fails unless another plugin has one`
      problems.push({ severity: "note", file: command.file, message, remedy: 'Correct or remove "agent".' })
    } else if (command.tools && agent.tools && !isOwn(agent.name)) {
      // A turn can only take tools away from an agent, so this needs an agent of its own.
      const name = `${agent.name} (${command.name})`
      agents.push({
        ...agent,
        name,
        variantOf: agent.name,
        title: undefined,
        tools: command.tools,
        hidden: true,
        mode: "primary",
        callers: undefined,
      })
      command.agent = name
    } else command.agent = agent.name
  }
}
