import type { SkillEditor } from "@opencode/plugin/promise/skill"
import type { Delivery } from "../../catalog/delivery.ts"
import { completeAgents, reserveAgents } from "./agents.ts"
import { commandRegistrar } from "./commands.ts"
import { type LatePhase, latePhase } from "./late.ts"
import { trackModels } from "./models.ts"
import type { V2 } from "./native.ts"
import { addServers, awaitServers } from "./servers.ts"

/** Returns the function that makes the host read the catalog again. */
export function deliverToV2(delivery: Delivery, native: V2): () => void {
  const { context, register } = native
  const { attempt, source } = delivery
  const models = trackModels(native)
  let late: LatePhase | undefined

  // A project with no agents and no servers is spared the listening that they need.
  function prepare(): void {
    if (source.catalog.agents.some((agent) => agent.models.length > 0)) models.follow()
    if (late || source.catalog.agents.length + source.catalog.servers.length === 0) return
    late = latePhase(native)
    late.add(context.mcp.transform, (editor) => attempt("adding MCP servers", () => addServers(delivery, editor)))
    late.add(context.agent.transform, (editor) => completeAgents(delivery, editor, models.current()))
    awaitServers(delivery, native)
  }

  const addCommands = commandRegistrar(delivery, native, models, async () => late?.settle())
  register(context.agent.transform((editor) => reserveAgents(delivery, editor)))
  register(context.skill.transform((editor) => attempt("adding skills", () => addSkills(delivery, editor))))
  register(context.command.transform((editor) => attempt("adding commands", () => addCommands(editor))))
  prepare()

  return () => {
    prepare()
    for (const domain of [context.mcp, context.agent, context.skill, context.command]) register(domain.reload())
  }
}

function addSkills({ winners }: Delivery, editor: SkillEditor): void {
  for (const { name, description, file, body, isForModel } of winners("skills")) {
    const skill = {
      id: name,
      name,
      description,
      path: file,
      content: body,
      ...(isForModel ? {} : { autoinvoke: false }),
    }
    if (!editor.get(name)) editor.add(skill as Parameters<SkillEditor["add"]>[0])
  }
}
