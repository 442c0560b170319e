import type { PermissionEvaluation } from "@opencode/plugin/promise/permission"
import { messageOf } from "../../errors.ts"
import { contain } from "../../host/define-plugin.ts"
import type { Host } from "../../host/host.ts"
import type { V2 } from "../../host/v2/native.ts"
import { describeSession } from "../../host/v2/sessions.ts"
import { RecentMap } from "../../recent-map.ts"
import { isRecord } from "../../records.ts"
import { type Court, createCourt } from "../court.ts"
import { createFamily, type Family } from "../family.ts"
import type { Keeper } from "../policy.ts"
import { watchAgents } from "./agents.ts"
import { MOVE_TOOL, moveRefusal, toolRefusal } from "./tools.ts"

const READING_TOOLS = ["read", "glob", "grep"]

/** The host hands over each resource as it has resolved it, after every plugin's changes to the arguments. */
export function enforceV2(host: Host, native: V2, keeper: Keeper): Court {
  const { context, register } = native
  const family = watchSessions(host, native, keeper)
  const court = createCourt(host, keeper, watchAgents(host, native), family)
  const version = context.app?.version ?? ""
  /** An `external_directory` request does not say what the folder is wanted for. */
  const readingCalls = new RecentMap<string, true>()

  const beforeTool = context.tool.hook("execute.before", ({ tool, sessionID: sessionId, agent, id, input }) => {
    if (READING_TOOLS.includes(tool)) readingCalls.set(`${sessionId} ${id}`, true)
    else readingCalls.delete(`${sessionId} ${id}`)
    return court.hear({ sessionId, agent }, tool, async ({ judge, refuse }) => {
      // The session may have switched since the request, but this is the agent that sends the task.
      if (tool === "subagent") (await family.member(sessionId)).agent = agent
      const refusal = toolRefusal(judge, tool, await context.tool.list(), version)
      if (refusal) refuse(refusal)
      if (tool !== MOVE_TOOL) return
      const other = isRecord(input) && typeof input.sessionID === "string" ? input.sessionID : ""
      const moved = other ? await court.judgeOf({ sessionId: other, agent: undefined }) : judge
      const stay = moved && moveRefusal(moved)
      if (stay) refuse(stay)
    })
  })

  const evaluate = context.permission.hook("evaluate", async (event) => {
    const { sessionID: sessionId, agent, action, resources, source } = event
    if (!Array.isArray(resources)) return
    const purpose = readingCalls.has(`${sessionId} ${source?.id}`) ? ("reading" as const) : undefined
    const accesses = resources.map((resource) => ({ action, resource, purpose }))
    await court
      .hear({ sessionId, agent }, action, ({ require }) => require(accesses))
      .catch((refusal) => denyForGood(event, messageOf(refusal)))
  })

  const hideTools = contain(
    host,
    "hiding tools",
    async ({ sessionID: sessionId, agent, tools }: { sessionID: string; agent: string; tools: object }) => {
      const [judge, known] = await Promise.all([court.judgeOf({ sessionId, agent }), context.tool.list()])
      for (const name of Object.keys(tools)) {
        if (judge && toolRefusal(judge, name, known, version)) Reflect.deleteProperty(tools, name)
      }
    },
  )
  register(beforeTool)
  register(evaluate)
  register(context.session.hook("context", hideTools))
  // A different list for the summary would miss the provider's prompt cache.
  register(context.session.hook("compaction", hideTools))
  return court
}

/** The last plugin to set the effect would otherwise win. */
function denyForGood(event: PermissionEvaluation, message: string): void {
  const fixed = (value: string): PropertyDescriptor => ({ enumerable: true, get: () => value, set: () => undefined })
  Object.defineProperties(event, { effect: fixed("deny"), message: fixed(message) })
}

function watchSessions(host: Host, { context, register, onEvent }: V2, keeper: Keeper): Family {
  const family = createFamily(async (id) => {
    const { agent, parentId } = await describeSession(context, id)
    // A session that has chosen no agent runs the default one, which the host lists first.
    return { agent: agent ?? (await context.agent.list()).data[0]?.id, parentId }
  })
  const onPrompt = contain(host, "message", async ({ sessionID }: { sessionID: string }) => {
    if (await family.receive(sessionID)) keeper.onUserMessage()
  })
  register(context.session.hook("prompt", onPrompt))
  onEvent(({ type, data }) => {
    const member = type === "session.agent.selected" ? family.known(data?.sessionID ?? "") : undefined
    if (member) member.agent = (data as { agent?: string }).agent
  })
  return family
}
