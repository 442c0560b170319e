import { createServer } from "node:http"
import { oauthRoutes } from "./stand-in-oauth.ts"

/** Each thing that is not known about Beeper's server is a switch. */
const DEFAULTS = {
  sessions: true,
  sse: true,
  allowGet: true,
  revision: "2025-06-18",
  /** Streams carry event ids, and GET with Last-Event-ID continues them. */
  resumable: false,
  lostSessionStatus: 404,
  /** Errors are `{ message, code }`, as in Beeper's REST API, instead of JSON-RPC. */
  restErrors: false,
  needsToken: false,
  wwwAuthenticate: true,
  resourceMetadata: true,
  expiresIn: true,
  refreshTokens: false,
  pageSize: 100,
}

const tool = (name, annotations?) => ({ name, inputSchema: { type: "object" }, annotations })

/**
 * A stand-in for Beeper that can misbehave. `fault(message)` names what happens to a request:
 * "drop" (hang up, not carried out) or, having carried it out, one of the keys of `faults` below.
 */
export async function standIn(switches: Partial<typeof DEFAULTS> = {}) {
  const sessions = new Map()
  const streams = new Map()
  const sockets = new Set<any>()
  const self = {
    ...DEFAULTS,
    ...switches,
    url: "",
    tools: [tool("send", { readOnlyHint: false }), tool("archive"), tool("search", { readOnlyHint: true })],
    tokens: new Set(["good-token"]),
    fault: (_message): string | undefined => undefined,
    requests: [],
    executed: [],
    held: [],
    liveSessions: sessions,
    received: (method) => self.requests.filter(({ message }) => message?.method === method),
    /** Sends a message on every open GET stream, and tells whether there was one. */
    push(message) {
      const listening = [...sessions.values()].filter(({ listener }) => listener)
      for (const { listener } of listening) listener.write(event(message))
      return listening.length > 0
    },
    forgetSessions() {
      sessions.clear()
      streams.clear()
    },
    restart() {
      self.forgetSessions()
      for (const socket of sockets) socket.destroy()
    },
    stop() {
      const closed = new Promise((resolve) => server.close(resolve))
      self.restart()
      return closed
    },
    start: (port = Number(new URL(self.url).port)) =>
      new Promise<void>((resolve) => server.listen(port, "127.0.0.1", resolve).unref()),
  }
  const oauth = oauthRoutes(self)
  const event = (message) => `event: message\ndata: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`

  const server = createServer(async (request, response) => {
    const chunks = await request.toArray().catch(() => undefined)
    if (!chunks) return
    const body = Buffer.concat(chunks).toString()
    if (request.url !== "/v0/mcp") return oauth.handle(request, body, response)
    const message = body ? JSON.parse(body) : undefined
    self.requests.push({ verb: request.method, headers: request.headers, message })
    serve(request, message, response)
  })
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))))

  function serve({ method: verb, headers, socket }, message, response) {
    const json = (status, value, extra = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...extra }).end(JSON.stringify(value))
    const refuse = (status, text, extra?) => {
      const rpcError = { jsonrpc: "2.0", id: null, error: { code: -32001, message: text } }
      json(status, self.restErrors ? { message: text, code: "refused" } : rpcError, extra)
    }
    const openStream = () => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write(": open\n\n")
      return response
    }

    if (self.needsToken && !self.tokens.has(headers.authorization?.slice("Bearer ".length))) {
      return refuse(401, `Token expired: ${headers.authorization}`, oauth.challenge())
    }
    const isHandshake = message?.method === "initialize"
    const id = self.sessions ? (isHandshake ? crypto.randomUUID() : headers["mcp-session-id"]) : "shared"
    if (isHandshake || !self.sessions) sessions.set(id, sessions.get(id) ?? { isReady: !self.sessions })
    if (isHandshake && self.sessions) response.setHeader("mcp-session-id", id)
    const session = sessions.get(id)
    if (!session) return refuse(id ? self.lostSessionStatus : 400, "No such session")
    if (!isHandshake && headers["mcp-protocol-version"] !== self.revision) return refuse(400, "Unsupported version")

    if (verb === "DELETE") return json(200, sessions.delete(id))
    if (verb === "GET" && headers["last-event-id"]) {
      const stream = streams.get(headers["last-event-id"])
      if (!stream) return refuse(400, "No such stream")
      return openStream().end(stream.cutsLeft-- > 0 ? "" : event(stream.answer))
    }
    if (verb === "GET" && !self.allowGet) return refuse(405, "No stream")
    if (verb === "GET") return Object.assign(session, { listener: openStream() })
    if (message.method === "notifications/initialized") session.isReady = true
    if (!message.method || message.id === undefined) return response.writeHead(202).end()
    if (!isHandshake && !session.isReady) return json(200, { jsonrpc: "2.0", id: message.id, error: NOT_READY })

    const fault = self.fault(message)
    if (fault === "drop") return socket.destroy()
    const answer = { jsonrpc: "2.0", id: message.id, result: carryOut(message) }
    const finish = () => (self.sse ? openStream().end(event(answer)) : json(200, answer))
    const cut = (cutsLeft) => {
      const eventId = crypto.randomUUID()
      streams.set(eventId, { answer, cutsLeft })
      const priming = self.resumable ? `id: ${eventId}\nretry: 5\ndata:\n\n` : ""
      openStream().write(priming + event(answer).slice(0, 30), () => socket.end())
    }
    const faults = {
      reset: () => socket.destroy(),
      restart: self.restart,
      cut: () => cut(0),
      cutTwice: () => cut(1),
      empty: () => openStream().end(),
      accepted: () => response.writeHead(202).end(),
      crash: () => refuse(500, "Crashed"),
      notFound: () => refuse(404, "No such chat"),
      forbidden: () => refuse(403, "Needs write", { "www-authenticate": 'Bearer error="insufficient_scope"' }),
      html: () => response.writeHead(200, { "content-type": "text/html" }).end("<p>Hello"),
      garbage: () => response.writeHead(200, { "content-type": "application/json" }).end("{"),
      wrongId: () => json(200, { ...answer, id: "another" }),
      twice: () => openStream().end(event(answer) + event(answer)),
      unended: () => openStream().write(event(answer)),
      redirect: () => response.writeHead(307, { location: self.redirectTo }).end(),
      hold: () => self.held.push(finish),
    }
    ;(fault ? faults[fault] : finish)()
  }

  function carryOut({ method, params }) {
    if (method === "initialize") {
      return { protocolVersion: self.revision, capabilities: { tools: {} }, serverInfo: { name: "x", version: "1" } }
    }
    if (method === "tools/list") {
      const start = Number(params?.cursor ?? 0)
      const end = start + self.pageSize
      return { tools: self.tools.slice(start, end), nextCursor: end < self.tools.length ? String(end) : undefined }
    }
    if (method !== "tools/call") return {}
    self.executed.push(params.arguments.text)
    return { content: [{ type: "text", text: `${params.name} ${params.arguments.text}` }] }
  }

  await self.start(0)
  self.url = `http://127.0.0.1:${(server.address() as any).port}/v0/mcp`
  return Object.assign(self, { oauth })
}

const NOT_READY = { code: -32600, message: "The handshake is not finished" }

/** A `fault` that strikes the first `times` requests of one method. */
export const failing =
  (method, fault, times = 1) =>
  (message) =>
    message.method === method && times-- > 0 ? fault : undefined
