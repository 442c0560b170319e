import {
  INVALID_REQUEST,
  type JSONRPCMessage,
  type JSONRPCResponse,
  PARSE_ERROR,
  parseJSONRPCMessage,
} from "@modelcontextprotocol/client"
import { isRecord } from "@opencode-kit/core"
import { fetchWithCredential } from "./bearer.ts"
import { COMMAND_NAME } from "./endpoint.ts"
import type { Target } from "./failure.ts"
import { readLines } from "./lines.ts"
import { errorResponse } from "./messages.ts"
import { Relay } from "./relay.ts"

const MAX_MESSAGE_MIB = 64
/** After input ends, for the answers that `echo … | bridge` expects. Clients kill a server after about two seconds. */
const GRACE_MS = 1500

/** Bridges stdin and stdout to the server until stdin ends. */
export async function serveStdio(target: Target, timeoutSeconds: number): Promise<void> {
  const emit = (message: JSONRPCMessage | JSONRPCMessage[] | undefined): void => {
    if (message) process.stdout.write(`${JSON.stringify(message)}\n`)
  }
  const log = (text: string): void => console.error(`${COMMAND_NAME}: ${text}`)
  const relay = new Relay({ ...target, timeoutSeconds, fetch: fetchWithCredential(target.endpoint), emit, log })

  const working = new Set<Promise<unknown>>()
  for await (const line of readLines(process.stdin, MAX_MESSAGE_MIB * 2 ** 20)) {
    const work: Promise<unknown> = answerLine(relay, line)
      .then(emit)
      .finally(() => working.delete(work))
    working.add(work)
  }
  await Promise.race([Promise.all(working), new Promise((resolve) => setTimeout(resolve, GRACE_MS).unref())])
  await relay.close()
  await Promise.all(working)
}

async function answerLine(relay: Relay, line?: string): Promise<JSONRPCResponse | JSONRPCResponse[] | undefined> {
  if (line === undefined) {
    return errorResponse(null, { code: INVALID_REQUEST, message: `The message is over ${MAX_MESSAGE_MIB} MiB.` })
  }
  const text = line.trim()
  if (!text) return undefined
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch {
    return errorResponse(null, { code: PARSE_ERROR, message: "The line is not JSON." })
  }
  if (!Array.isArray(value) || value.length === 0) return answerValue(relay, value)
  // Revision 2025-03-26 has batches. Their members go one by one, each under the same rules as any message.
  const answers = await Promise.all(value.map((member) => answerValue(relay, member)))
  const responses = answers.filter((answer) => answer !== undefined)
  return responses.length > 0 ? responses : undefined
}

async function answerValue(relay: Relay, value: unknown): Promise<JSONRPCResponse | undefined> {
  let message: JSONRPCMessage
  try {
    message = parseJSONRPCMessage(value)
  } catch {
    const id = isRecord(value) && "method" in value ? value.id : undefined
    const error = { code: INVALID_REQUEST, message: "This is not a JSON-RPC 2.0 message as MCP defines it." }
    return errorResponse(typeof id === "string" || typeof id === "number" ? id : null, error)
  }
  return relay.fromClient(message)
}
