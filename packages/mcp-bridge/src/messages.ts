import {
  type JSONRPCErrorResponse,
  type JSONRPCMessage,
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  type RequestId,
} from "@modelcontextprotocol/client"

export type RpcError = JSONRPCErrorResponse["error"]

/** Requests that change nothing on the server, so that a lost answer can simply be asked for again. */
const REPEATABLE = new Set([
  "initialize",
  "server/discover",
  "ping",
  "tools/list",
  "prompts/list",
  "prompts/get",
  "resources/list",
  "resources/templates/list",
  "resources/read",
])

export function isRepeatable(message: JSONRPCMessage): boolean {
  return isRequest(message) && REPEATABLE.has(message.method)
}

/** For messages that are already validated; the SDK's guard would parse them again. */
export function isRequest(message: JSONRPCMessage): message is JSONRPCRequest {
  return "method" in message && "id" in message
}

/** From revision 2026-07-28, a request names its own version and belongs to no session. */
export function isSessionless(request: JSONRPCRequest): boolean {
  return request.params?._meta?.[PROTOCOL_VERSION_META_KEY] !== undefined
}

export function errorResponse(id: RequestId | null, error: RpcError): JSONRPCErrorResponse {
  // JSON-RPC answers unreadable input with a null id, which the SDK's type lacks.
  return { jsonrpc: "2.0", id: id as RequestId, error }
}

/** A request of the bridge's own. Its id is one that no client would choose. */
export function ownRequest(method: string, params?: JSONRPCRequest["params"]): JSONRPCRequest {
  return { jsonrpc: "2.0", id: `bridge-${crypto.randomUUID()}`, method, params }
}
