import type { Command } from "../catalog/catalog.ts"
import type { Fields } from "./fields.ts"
import { readModels } from "./models.ts"
import { rulesForTool } from "./tool-names.ts"
import { readToolList } from "./tools.ts"

/** A command, or a Copilot prompt file. Its file references may lead into `root`. */
export function readCommand(fields: Fields, root: string): Command {
  const { name, file, dialect } = fields.definition
  const description = [fields.text("description"), fields.text("argument-hint")].filter(Boolean).join(" · ")
  const common = { file, root, description: description || undefined, models: readModels(fields) }
  const command: Command =
    dialect === "copilot"
      ? { ...common, name: commandName(fields.text("name") ?? name), ...promptFile(fields) }
      : {
          ...common,
          name: commandName(name),
          template: fields.text("template") ?? fields.body,
          syntax: "opencode",
          agent: fields.text("agent"),
          subtask: fields.flag("subtask") ?? fields.flag("subagent"),
        }
  fields.noteUnused()
  return command
}

/** A space would end the name where it is typed. */
export function commandName(name: string): string {
  return name.replace(/\s+/g, "-")
}

function promptFile(fields: Fields): Pick<Command, "template" | "syntax" | "subtask" | "agent" | "tools"> {
  const agent = fields.text("agent") ?? fields.text("mode")
  const tools = readToolList(fields, "tools")
  const prompt = { template: fields.body, syntax: "copilot", subtask: false } as const
  // Copilot's own agents are tool sets. The session's agent stays, so that a prompt never lifts its limits.
  switch (agent?.toLowerCase()) {
    case "agent":
      return { ...prompt, tools }
    case "ask":
      return { ...prompt, tools: tools ?? ["search", "web", "question"].flatMap(rulesForTool) }
    case "edit":
      return { ...prompt, tools: tools ?? ["search", "edit", "question"].flatMap(rulesForTool) }
    case "plan":
      return { ...prompt, agent: "plan", tools }
    default:
      return { ...prompt, agent, tools }
  }
}
