import type { Agent, IncomingMessage } from "node:http"
import { Readable } from "node:stream"
import type { FetchLike } from "@modelcontextprotocol/client"
import { messageOf } from "@opencode-kit/core"

/** No connection was made, so the server has seen nothing of the request. */
export class UnreachableError extends Error {}

// Shorter than any server's own limit: a call sent as the server hangs up could not be told from one that arrived.
const IDLE_CONNECTION_MS = 1000
const OAUTH_TIMEOUT_MS = 30_000
const agents: Record<string, Agent> = {}

/**
 * A `fetch` that sends each request at most once, straight to its host, and follows no redirect. The built-in one ends
 * quiet streams after five minutes, and on Bun it obeys proxy variables and repeats requests on a stale connection.
 */
export const httpFetch: FetchLike = (target, { method, headers, body, signal } = {}) =>
  new Promise((resolve, reject) => {
    const url = new URL(target)
    const http = process.getBuiltinModule(url.protocol === "https:" ? "node:https" : "node:http")
    agents[url.protocol] ??= new http.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS })
    const request = http.request(url, {
      method,
      headers: Object.fromEntries(new Headers(headers)),
      agent: agents[url.protocol],
      signal: signal ?? undefined,
    })
    request.on("response", (message) => toResponse(message).then(resolve, reject))
    request.on("error", (error) => reject(asUnreachable(error) ?? error))
    request.end(body ? String(body) : undefined)
  })

export const oauthFetch: FetchLike = (url, init) =>
  httpFetch(url, { ...init, signal: AbortSignal.timeout(OAUTH_TIMEOUT_MS) })

export function isEventStream(headers: Headers): boolean {
  return /^text\/event-stream/i.test(headers.get("content-type") ?? "")
}

async function toResponse(message: IncomingMessage): Promise<Response> {
  const headers = new Headers(Object.entries(message.headers).map(([name, value]) => [name, String(value)]))
  const init = { status: message.statusCode, headers }
  if (isEventStream(headers)) return new Response(Readable.toWeb(message) as unknown as ReadableStream, init)
  const bytes = Buffer.concat(await message.toArray())
  return new Response(bytes.length > 0 ? bytes : null, init)
}

function asUnreachable(error: Error): UnreachableError | undefined {
  // A name with several addresses fails once for each.
  const cause: NodeJS.ErrnoException = error instanceof AggregateError ? error.errors[0] : error
  const isUnreachable = cause.syscall === "connect" || cause.syscall === "getaddrinfo"
  return isUnreachable ? new UnreachableError(cause.code ?? messageOf(cause), { cause }) : undefined
}
