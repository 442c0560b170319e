import { RecentMap } from "../../recent-map.ts"
import { isRecord } from "../../records.ts"
import type { Connection } from "../connection.ts"
import type { ToolCall, ToolResult } from "../host.ts"
import { type Content, contentText, withText } from "../tool-content.ts"
import { type Asker, createAsker } from "./ask.ts"
import type { V2 } from "./native.ts"

interface NativeCall {
  tool: string
  sessionID: string
  agent: string
  messageID: string
  id: string
  input: unknown
}

interface NativeOutcome {
  result?: {
    content?: string | readonly Content[]
    output?: unknown
    metadata?: { sessionID?: string; truncated?: boolean }
  }
  error?: { message: string }
}

export function bindTools(native: V2): Pick<Connection["bind"], "beforeTool" | "afterTool"> {
  const { context, register } = native
  const ask = createAsker(native)
  return {
    beforeTool: (handler) =>
      register(context.tool.hook("execute.before", async (call) => handler(toolCall(call, ask)))),
    afterTool(handler) {
      // A script's calls share its id, and their results go to the script. What is added must wait for its own result.
      const scripts = new RecentMap<string, string[]>()
      const keyOf = ({ sessionID, id }: NativeCall): string => `${sessionID} ${id}`
      const before = context.tool.hook("execute.before", (call) => {
        if (call.tool === "execute") scripts.set(keyOf(call), [])
      })
      const after = context.tool.hook("execute.after", async (call) => {
        const result = toolResult(call as NativeOutcome)
        const deferred = scripts.get(keyOf(call))
        if (deferred && call.tool !== "execute") result.append = (text) => void deferred.push(text)
        else if (scripts.delete(keyOf(call))) for (const text of deferred ?? []) result.append(text)
        await handler(toolCall(call, ask), result)
      })
      register(Promise.all([before, after]))
    },
  }
}

function toolCall(native: NativeCall, ask: Asker): ToolCall {
  return {
    sessionId: native.sessionID,
    id: native.id,
    agent: native.agent,
    // The host runs a call to `bash`, which it does not have, as `shell`.
    tool: native.tool === "bash" ? "shell" : native.tool,
    input: isRecord(native.input) ? native.input : {},
    askUser(reason) {
      return ask(this, native.messageID, reason)
    },
    replaceInput(input) {
      native.input = input
      this.input = input
    },
  }
}

function toolResult(native: NativeOutcome): ToolResult {
  const content = (): readonly Content[] => {
    const { content: parts, output } = native.result ?? { content: native.error?.message }
    if (Array.isArray(parts) && parts.length > 0) return parts
    const value = typeof parts === "string" ? parts : output
    return [{ type: "text", text: typeof value === "string" ? value : (JSON.stringify(value) ?? "") }]
  }
  const set = (parts: Content[], change: NativeOutcome["result"] = {}): void => {
    if (native.error) native.error.message = contentText(parts)
    else native.result = { ...native.result, ...change, content: parts }
  }
  return {
    get text() {
      return contentText(content())
    },
    isError: native.error !== undefined,
    childSessionId: native.result?.metadata?.sessionID,
    append(text) {
      const added = { type: "text", text: `\n${text}` }
      const metadata = native.result?.metadata
      // Afterwards the host cuts the end off a long result, unless its tool has said that it is cut already.
      if (metadata?.truncated === undefined) {
        if (isLong(this.text)) return set([added, ...content()])
        if (isLong(this.text + text)) return set([...content(), added], { metadata: { ...metadata, truncated: false } })
      }
      set([...content(), added])
    },
    // A script reads `output`, which would otherwise still hold what was replaced.
    replace: (text) => set(withText(content(), text), { output: text }),
  }
}

function isLong(text: string): boolean {
  return Buffer.byteLength(text) > 50 * 1024 || text.split("\n", 2001).length > 2000
}
