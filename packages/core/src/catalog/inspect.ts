import type { InspectedItem, Inspection } from "../inspection.ts"
import type { Problem } from "../problem.ts"
import type { Catalog, Named } from "./catalog.ts"
import { promptText } from "./instructions.ts"
import { ownDefinitions } from "./own-definitions.ts"
import { isBuiltInAgent } from "./precedence.ts"
import { modelNotes } from "./seen-models.ts"

/** A catalog as `doctor` prints it. `sourceOf` labels an item; its file does by default. */
export function inspectCatalog(
  { agents, commands, skills, instructions, servers, problems }: Catalog,
  directory: string,
  sourceOf: (item: Named) => string = ({ file }) => file,
): Inspection {
  const item = (kind: string, named: Named, prompt = ""): InspectedItem => {
    return { kind, name: named.name, source: sourceOf(named), file: named.file, promptBytes: Buffer.byteLength(prompt) }
  }
  const listing = ({ name, description }: Named & { description: string }): string => `- ${name}: ${description}\n`
  return {
    items: [
      ...instructions.map((instruction) => item("instruction", instruction, promptText(instruction, directory))),
      ...agents.map((agent) => item("agent", agent, agent.mode === "primary" || agent.callers ? "" : listing(agent))),
      ...skills.map((skill) => item("skill", skill, skill.isForModel ? listing(skill) : "")),
      ...commands.map((command) => item("command", command)),
      ...servers.map((server) => item("server", server)),
    ],
    problems: [...problems, ...modelNotes(directory, [...agents, ...commands])],
  }
}

const EXCLUSIVE_KINDS = new Set(["agent", "command", "skill", "server"])

/** Takes out each item whose name the user, an earlier inspection or an earlier item has, and leaves a note. */
export function applyPrecedence(inspections: Inspection[], directory: string): Inspection[] {
  const owners = new Map(ownDefinitions(directory).map(({ kind, name, file }) => [`${kind} ${name}`, file]))
  return inspections.map(({ items, problems }) => {
    const losses: Problem[] = []
    const kept = items.filter(({ kind, name, source, file = source }) => {
      if (!EXCLUSIVE_KINDS.has(kind)) return true
      const owner = kind === "agent" && isBuiltInAgent(name) ? "OpenCode itself" : owners.get(`${kind} ${name}`)
      if (owner === undefined) owners.set(`${kind} ${name}`, file)
      else if (owner !== file) {
        const message = `The ${kind} "${name}" is not loaded: the one from ${owner} wins`
        losses.push({ severity: "note", file, message, remedy: "Rename one of them to have both." })
      }
      return owner === undefined || owner === file
    })
    return { items: kept, problems: [...problems, ...losses] }
  })
}
