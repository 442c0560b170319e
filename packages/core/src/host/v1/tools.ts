import type { Connection } from "../connection.ts"
import { Refusal, type ToolCall, type ToolResult } from "../host.ts"
import { type Content, contentText, withText } from "../tool-content.ts"
import { inputFromV1, inputToV1, nameFromV1 } from "./names.ts"
import type { V1 } from "./native.ts"

interface NativeCall {
  tool: string
  sessionID: string
  callID: string
}

/** An MCP tool's result comes as its server sent it, with `content` in place of `output`. */
interface NativeResult {
  output?: string
  content?: Content[]
  isError?: boolean
  metadata?: { sessionId?: string }
}

export function bindTools(
  { hook, onEvent }: V1,
  agentOf: (sessionId: string) => string | undefined,
): Pick<Connection["bind"], "beforeTool" | "afterTool"> {
  function toolCall({ tool: name, sessionID, callID }: NativeCall, args: Record<string, unknown> = {}): ToolCall {
    const tool = nameFromV1(name)
    return {
      sessionId: sessionID,
      id: callID,
      agent: agentOf(sessionID),
      tool,
      input: inputFromV1(tool, args),
      askUser: (reason) => Promise.reject(new Refusal(`${reason} (OpenCode 1.x cannot ask for this approval.)`)),
      replaceInput(input) {
        const next = { ...inputToV1(tool, input) }
        // The host keeps its own reference to the arguments, so they must change in place.
        for (const key of Object.keys(args)) if (!(key in next)) delete args[key]
        Object.assign(args, next)
        this.input = input
      },
    }
  }

  return {
    beforeTool: (handler) => hook("tool.execute.before", async (call, { args }) => handler(toolCall(call, args))),
    afterTool(handler) {
      hook("tool.execute.after", async (call, result?: NativeResult) => {
        if (result) await handler(toolCall(call, call.args), toolResult(result))
      })
      onEvent(async ({ type, properties: { part } }) => {
        if (type !== "message.part.updated" || part?.type !== "tool" || part.state?.status !== "error") return
        await handler(toolCall(part, part.state.input), toolResult({ output: part.state.error, isError: true }))
      })
    },
  }
}

function toolResult(native: NativeResult): ToolResult {
  return {
    get text() {
      return native.content ? contentText(native.content) : (native.output ?? "")
    },
    isError: native.isError === true,
    childSessionId: native.metadata?.sessionId,
    append(text) {
      if (native.content) native.content.push({ type: "text", text })
      else native.output = `${native.output ?? ""}\n\n${text}`
    },
    replace(text) {
      if (native.content) native.content = withText(native.content, text)
      else native.output = text
    },
  }
}
