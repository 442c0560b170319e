import { messageOf } from "../../errors.ts"
import { contain } from "../../host/define-plugin.ts"
import { type Host, Refusal } from "../../host/host.ts"
import type { V1 } from "../../host/v1/native.ts"
import { isRecord } from "../../records.ts"
import { type Court, createCourt, type Hearing } from "../court.ts"
import type { Denial, Judge, Keeper } from "../policy.ts"
import { accessesOf, actionOf, EXTERNAL } from "./accesses.ts"
import { watchAgents } from "./agents.ts"
import { holdArguments } from "./hold-arguments.ts"
import { watchSessions } from "./sessions.ts"
import { scanShell } from "./shell.ts"

/** Tools that do nothing: one answers a malformed call, the other carries the final answer. */
const HARMLESS = ["invalid", "StructuredOutput"]

/**
 * Decides before the tool runs. The host's own evaluator cannot be given the job by restating rules on the session:
 * saved approvals outrank them, a running turn does not reread them, and they cannot be taken back.
 */
export function enforceV1(host: Host, native: V1, keeper: Keeper): Court {
  const agents = watchAgents(host, native)
  const sessions = watchSessions(host, native, keeper)
  const court = createCourt(host, keeper, agents, sessions.family)

  function check({ judge, refuse, require }: Hearing, tool: string, args: Record<string, unknown>): void {
    if (tool === "bash" && !judge.restricts(tool) && !judge.restricts(EXTERNAL)) return
    try {
      require(accessesOf(tool, args, native.input, scanShell))
      if (agents.isMcpTool(tool)) require([{ action: tool, resource: "*" }])
    } catch (error) {
      if (error instanceof Refusal) throw error
      refuse({ action: actionOf(tool), cause: `${messageOf(error)}, so the rules cannot be applied to it` })
    }
  }

  native.hook("tool.execute.before", async ({ tool, sessionID: sessionId }, output) => {
    const args = isRecord(output?.args) ? output.args : {}
    if (typeof tool !== "string" || (tool === "task" && sessions.isInvited(sessionId, args.subagent_type))) return
    await court.hear({ sessionId, agent: sessions.family.known(sessionId)?.agent }, tool, async (hearing) => {
      // A call to a hidden tool arrives as `invalid`, whose answer would not say why it is hidden.
      const wanted = tool === "invalid" ? String(args.tool) : tool
      const denial = toolDenial(hearing.judge, wanted)
      if (denial) hearing.refuse({ action: actionOf(wanted), denial })
      check(hearing, tool, args)
      holdArguments(tool, args, (rewritten) => check(hearing, tool, rewritten))
      if (tool === "task") await sessions.bindResumed(args.task_id, hearing.agents)
    })
  })

  native.hook(
    "chat.params",
    contain(host, "hiding tools", async ({ sessionID: sessionId, agent, message }) => {
      // Otherwise the host hides the same tools, and the first request need not wait for the list of agents.
      if (agent !== message.agent || !sessions.mayShowDeniedTools(sessionId)) return
      const judge = await court.judgeOf({ sessionId, agent })
      if (judge) message.tools = hidingDenied(judge, message.tools)
    }),
  )
  return court
}

function toolDenial(judge: Judge, tool: string): Denial | undefined {
  return HARMLESS.includes(tool) ? undefined : judge.wholeDenial(actionOf(tool))
}

/**
 * The host drops each tool whose name gives false here, for this request only. No hook lists the MCP tools, so the
 * answer is worked out when it asks. The proxy is a prototype because a message must stay cloneable.
 */
function hidingDenied(judge: Judge, switches: Record<string, boolean> = {}): Record<string, boolean> {
  const get = (base: object, name: string | symbol): unknown => {
    if (typeof name === "symbol" || name in base) return Reflect.get(base, name)
    return toolDenial(judge, name) ? false : undefined
  }
  const kept = Object.entries(switches).filter(([name]) => !toolDenial(judge, name))
  return Object.setPrototypeOf(Object.fromEntries(kept), new Proxy({}, { get }))
}
