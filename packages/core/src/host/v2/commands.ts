import type { CommandEditor, CommandInvocation } from "@opencode/plugin/promise/command"
import type { Context } from "@opencode/plugin/promise/plugin"
import type { Agent, Command } from "../../catalog/catalog.ts"
import { commandsWith, type Delivery, skillCommand } from "../../catalog/delivery.ts"
import { expandCommand } from "../../catalog/expand.ts"
import { type TurnLimits, trackTurns } from "../../catalog/turn-limits.ts"
import { contain } from "../define-plugin.ts"
import { fileUrl, pathsOfFileUrls } from "../tool-paths.ts"
import type { Models } from "./models.ts"
import type { V2 } from "./native.ts"
import { answerOf } from "./sessions.ts"

/** A 2.x command is a function, so the plugin does all that the host does for one of its own. */
export function commandRegistrar(
  delivery: Delivery,
  native: V2,
  models: Models,
  settleAgents: () => Promise<void>,
): (editor: CommandEditor) => void {
  const { context } = native
  const { host } = delivery
  let turns: TurnLimits | undefined

  async function execute(listed: Command, { sessionID, prompt, delivery: queueing }: CommandInvocation): Promise<void> {
    const command = listed.syntax === "text" ? await winningSkill(context, listed) : listed
    const available = await models.fetch()
    await settleAgents()
    const attached = pathsOfFileUrls(prompt.files?.map((file) => file.uri) ?? [])
    const { text, files } = await expandCommand(command, { args: prompt.text, attached, directory: host.directory })
    const added = files.filter((file) => !attached.includes(file)).map((file) => ({ uri: fileUrl(file) }))
    const message = { ...prompt, text, files: [...(prompt.files ?? []), ...added] }

    const session = await context.session.get({ sessionID })
    const agent = command.agent ? (await context.agent.get({ agentID: command.agent })).data : undefined
    const chosen = delivery.chooseModel(command, available, session.model?.providerID)
    const model = chosen ? { providerID: chosen.provider, id: chosen.id } : agent?.model

    if (command.subtask ?? agent?.mode === "subagent") {
      const settings = { agent: agent?.id ?? session.agent, model: model ?? session.model }
      const child = await context.session.create({ parentID: sessionID, title: command.name, ...settings })
      await context.session.prompt({ ...message, sessionID: child.id })
      return void contain(host, `/${command.name}`, reportBack)(context, command, child.id, sessionID)
    }
    if (agent && agent.id !== session.agent) await context.session.switchAgent({ sessionID, agent: agent.id })
    if (model) await context.session.switchModel({ sessionID, model })
    if (command.tools) turns ??= await limitTools(delivery, native)
    turns?.expect(sessionID, command)
    await context.session.prompt({ ...message, sessionID, delivery: queueing })
    const imported = command.agent ? delivery.source.delivered.agents.get(command.agent) : undefined
    if (imported?.variantOf) void contain(host, `/${command.name}`, handOver)(context, imported, sessionID)
  }

  return (editor) => {
    const skills = delivery.winners("skills").filter(({ isForUser }) => isForUser)
    for (const command of commandsWith(delivery, skills)) {
      editor.add({ name: command.name, description: command.description, execute: (input) => execute(command, input) })
    }
  }
}

/** The user may have a skill of the same name. */
async function winningSkill(context: Context, command: Command): Promise<Command> {
  const skill = (await context.skill.list()).data.find(({ id }) => id === command.name)
  if (!skill || skill.path === command.file) return command
  return skillCommand({ name: command.name, file: skill.path, description: "", body: skill.content })
}

async function limitTools({ host }: Delivery, native: V2): Promise<TurnLimits> {
  const turns = trackTurns(host)
  const hiding = native.context.session.hook("context", ({ sessionID, tools }) => {
    for (const tool of Object.keys(tools)) if (!turns.allows(sessionID, tool)) delete tools[tool]
  })
  native.register(hiding)
  await native.settled()
  return turns
}

async function reportBack(context: Context, { name }: Command, childID: string, sessionID: string): Promise<void> {
  const text = `<subagent sessionID="${childID}" state="completed">\n${await answerOf(context, childID)}\n</subagent>`
  const metadata = { source: "subagent", childID, state: "completed" }
  await context.session.synthetic({ sessionID, text, description: `/${name}`, metadata, resume: true })
}

async function handOver(context: Context, { name, variantOf = name }: Agent, sessionID: string): Promise<void> {
  await context.session.wait({ sessionID })
  if ((await context.session.get({ sessionID })).agent !== name) return
  await context.session.switchAgent({ sessionID, agent: variantOf })
}
