import { dirname } from "node:path"
import { commandName } from "../documents/command.ts"
import { messageOf } from "../errors.ts"
import { userFolders } from "../folders.ts"
import type { Host } from "../host/host.ts"
import type { CatalogSource } from "../host/registry.ts"
import type { Agent, Catalog, Command, Skill } from "./catalog.ts"
import { type NamedKind, winners } from "./precedence.ts"
import { type Model, resolveModel } from "./resolve-model.ts"
import { saveSeenModels } from "./seen-models.ts"

/** One catalog on its way into a host: what the two adapters share. */
export interface Delivery {
  host: Host
  source: CatalogSource
  /** Every catalog of the project, this one included. */
  sources: CatalogSource[]
  winners<Kind extends NamedKind>(kind: Kind): Catalog[Kind]
  /** Logs once when nothing matches. */
  chooseModel(item: Agent | Command, available: Model[], usualProvider?: string): Model | undefined
  /** The host's callbacks must not throw: 2.x would drop the plugin, and 1.x the project. */
  attempt<Result>(step: string, work: () => Result): Result | undefined
}

export function createDelivery(host: Host, source: CatalogSource, sources: CatalogSource[]): Delivery {
  const choices = new WeakMap<Model[], Map<string, Model | undefined>>()
  const attempt: Delivery["attempt"] = (step, work) => {
    try {
      return work()
    } catch (error) {
      host.log(`${step} failed: ${messageOf(error)}`)
      return undefined
    }
  }
  return {
    host,
    source,
    sources,
    attempt,
    winners: (kind) => winners(kind, source, sources),
    chooseModel({ models }, available, usualProvider) {
      if (models.length === 0 || available.length === 0) return undefined
      if (!choices.has(available)) attempt("saving the list of models", () => saveSeenModels(host.directory, available))
      const chosen = choices.get(available) ?? new Map<string, Model | undefined>()
      choices.set(available, chosen)
      const wanted = models.join(" or ")
      if (chosen.has(wanted)) return chosen.get(wanted)
      const model = resolveModel(models, available, usualProvider)
      if (!model) host.log(`No model that you can run matches ${wanted}, so the session's model is used`)
      chosen.set(wanted, model)
      return model
    },
  }
}

/** An agent's instructions, with Copilot's placeholders filled. */
export function agentPrompt({ prompt }: Agent, { directory, generation }: Host): string | undefined {
  if (!prompt.includes("{{")) return prompt || undefined
  const values = { cwd: directory, homedir: userFolders().home, shellToolName: generation === 1 ? "bash" : "shell" }
  return prompt.replace(/\{\{(cwd|homedir|shellToolName)\}\}/g, (_, name: keyof typeof values) => values[name])
}

/** A skill as a slash command. */
export function skillCommand({
  name,
  file,
  description,
  body,
}: Pick<Skill, "name" | "file" | "description" | "body">): Command {
  return {
    name: commandName(name),
    file,
    description,
    get template() {
      return `${body}\n\nBase directory for this skill: ${dirname(file)}`
    },
    syntax: "text",
    root: dirname(file),
    models: [],
    subtask: false,
  }
}

/** An agent that nobody may delegate to can only be selected. */
export function agentMode({ mode, callers }: Agent): Agent["mode"] {
  return mode === "all" && callers?.length === 0 ? "primary" : mode
}

/** The catalog's commands, and one for each of `skills` whose name no catalog has given to a command. */
export function commandsWith({ winners, sources }: Delivery, skills: Skill[]): Command[] {
  const reserved = new Set(sources.flatMap(({ catalog }) => catalog.commands.map(({ name }) => name)))
  return [...winners("commands"), ...skills.map(skillCommand).filter(({ name }) => !reserved.has(name))]
}
