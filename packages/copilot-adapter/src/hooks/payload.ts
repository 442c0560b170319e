import type { ToolCall } from "@opencode-kit/core"
import type { Form, Hook } from "./hook.ts"
import { toolArguments, toolName } from "./tool-forms.ts"

/** Something that hooks may want to hear of. */
export interface Occasion {
  sessionId: string
  /** The agent at work, whose own hooks apply too. */
  agent: string | undefined
  /** What matchers are tested against, for an event that is not about a tool. Unset: they all match. */
  subject?: string
  call?: ToolCall
  /** The event's own fields, in camelCase. */
  fields?: Record<string, unknown>
}

/** What a script reads on stdin. */
export function payloadFor(hook: Hook, form: Form, { sessionId, call, fields }: Occasion, cwd: string): string {
  const input = call && toolArguments(call, form, cwd)
  // Published scripts read `toolInput` or `tool_input`, whichever form they are registered in.
  const tool = call && { toolName: toolName(call.tool, form), toolInput: input, tool_input: input }
  if (form === "cli") {
    const args = call && { toolArgs: JSON.stringify(input), tool_name: tool?.toolName }
    return JSON.stringify({ sessionId, timestamp: Date.now(), cwd, ...tool, ...args, ...fields })
  }
  const { toolResult, response } = (fields ?? {}) as { toolResult?: { textResultForLlm: string }; response?: string }
  return JSON.stringify({
    hook_event_name: hook.written,
    hookEventName: hook.written,
    session_id: sessionId,
    sessionId,
    timestamp: new Date().toISOString(),
    cwd,
    ...(call && { ...tool, tool_name: tool?.toolName, tool_use_id: call.id }),
    ...snakeCased({ ...fields, toolResult: toolResult && snakeCased(toolResult) }),
    tool_response: toolResult?.textResultForLlm,
    last_assistant_message: response,
  })
}

function snakeCased(fields: Record<string, unknown>): Record<string, unknown> {
  const snake = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [snake(key), value]))
}
