import { existsSync } from "node:fs"
import { basename, resolve } from "node:path"
import type { Hooks } from "@opencode-ai/plugin"
import type { Command, Skill } from "../../catalog/catalog.ts"
import { commandsWith, type Delivery } from "../../catalog/delivery.ts"
import { type Expansion, expandCommand } from "../../catalog/expand.ts"
import { type TurnLimits, trackTurns } from "../../catalog/turn-limits.ts"
import { contain } from "../define-plugin.ts"
import { fileUrl, mimeType, pathsOfFileUrls } from "../tool-paths.ts"
import type { V1Config } from "./config.ts"
import { availableModels } from "./models.ts"
import { nameFromV1, TASK_MENTION } from "./names.ts"
import type { V1 } from "./native.ts"

type Parts = Parameters<NonNullable<Hooks["command.execute.before"]>>[1]["parts"]

// The host would run shell commands that it finds in a template or in the user's arguments. It gets neither: the
// placeholder takes no argument, but keeps them from being appended. The hook then puts the real text in.
const TEMPLATE = "This command could not be expanded. Ask the user to run: opencode-kit doctor$999999999"

const TOOLS = "bash read edit write apply_patch glob grep list lsp task webfetch websearch todowrite question".split(
  " ",
)

export function addCommands(delivery: Delivery, native: V1, config: V1Config, skills: Skill[]): TurnLimits | undefined {
  const { host } = delivery
  // The host makes a command of every skill, and would run the shell commands in its text.
  const all = commandsWith(
    delivery,
    skills.filter(({ isForUser, body }) => isForUser || body.includes("!`")),
  )
  const commands = new Map(all.filter(({ name }) => !config.command?.[name]).map((command) => [command.name, command]))
  if (commands.size === 0) return undefined

  const entries = Array.from(commands.values(), ({ name, description, agent, subtask }) => [
    name,
    { template: TEMPLATE, description, agent, subtask },
  ])
  config.command = { ...config.command, ...Object.fromEntries(entries) }

  const turns = trackTurns(host)
  async function fill(command: Command, sessionId: string, args: string, parts: Parts): Promise<void> {
    const attached = pathsOfFileUrls(parts.flatMap((part) => (part.type === "file" ? [part.url] : [])))
    const expansion = await expandCommand(command, { args, attached, directory: host.directory })
    const [first] = parts
    if (first?.type === "subtask") {
      first.prompt = subtaskPrompt(expansion, native.input.worktree)
      const model = command.models.length > 0 && delivery.chooseModel(command, await availableModels(native))
      if (model) Object.assign(first, { model: { providerID: model.provider, modelID: model.id } })
    } else if (first?.type === "text") {
      first.text = expansion.text
      const files = expansion.files.filter((file) => !attached.includes(file))
      // The host gives ids to the parts afterwards.
      parts.push(
        ...(files.map((file) => ({
          type: "file",
          url: fileUrl(file),
          filename: basename(file),
          mime: mimeType(file),
        })) as Parts),
      )
      turns.expect(sessionId, command)
    }
  }
  native.hook("command.execute.before", async ({ command: name, sessionID, arguments: args }, { parts }) => {
    const command = commands.get(name)
    if (command) await contain(host, `/${name}`, fill)(command, sessionID, args, parts)
  })
  native.hook("chat.message", ({ sessionID }, { message }) => {
    const withheld = TOOLS.filter((tool) => !turns.allows(sessionID, nameFromV1(tool)))
    if (withheld.length > 0)
      message.tools = { ...message.tools, ...Object.fromEntries(withheld.map((tool) => [tool, false])) }
  })
  return turns
}

/** The task tool attaches every `@path` in its prompt, from anywhere. Only the checked files may keep that form. */
function subtaskPrompt({ text, files }: Expansion, worktree: string): string {
  const quoted = text.replace(TASK_MENTION, (mention, path: string) =>
    path && (path.startsWith("~/") || existsSync(resolve(worktree, path))) ? `\`${mention}\`` : mention,
  )
  return [quoted, ...files.map((file) => `@${file}`)].join("\n")
}
