import { createServer } from "node:http"
import { toNodeHandler } from "@modelcontextprotocol/node"
import {
  createMcpHandler,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server"
import { z } from "zod"

/** A server made of the official SDK. `era` is "sessions", "stateless" (both eras, no sessions) or "2026" (only). */
export async function sdkServer({ era = "sessions", json = false, extraTools = 0 } = {}) {
  const seen = { sent: [], waiting: 0, cancelled: 0 }
  const sessions = new Map()
  const reply = (text) => ({ content: [{ type: "text" as const, text }] })

  function createMcpServer() {
    const server = new McpServer({ name: "chats", version: "1" })
    const reads = { inputSchema: z.object({ text: z.string() }), annotations: { readOnlyHint: true } }
    server.registerTool("search", reads, ({ text }) => reply(`found ${text}`))
    for (let index = 0; index < extraTools; index++) server.registerTool(`tool_${index}`, reads, () => reply(""))
    server.registerTool("send", { inputSchema: z.object({ text: z.string() }) }, ({ text }) => {
      seen.sent.push(text)
      return reply(`sent ${text}`)
    })
    const mirrored = z.object({ chat: z.string().meta({ "x-mcp-header": "Chat" }) })
    server.registerTool("open", { inputSchema: mirrored }, ({ chat }) => reply(`opened ${chat}`))
    server.registerTool("wait", {}, async ({ mcpReq }) => {
      seen.waiting++
      await mcpReq.notify({ method: "notifications/progress", params: { progressToken: "p", progress: 1 } })
      await new Promise((resolve) => mcpReq.signal.addEventListener("abort", resolve))
      seen.cancelled++
      return reply("too late")
    })
    return server
  }

  const handler = createMcpHandler(createMcpServer, { legacy: era === "2026" ? "reject" : "stateless" })
  async function fetch(request) {
    if (era !== "sessions" || !(await isLegacyRequest(request))) return handler.fetch(request)
    const id = request.headers.get("mcp-session-id")
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response("Session not found", { status: 404 })
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: json,
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    })
    await createMcpServer().connect(transport)
    return transport.handleRequest(request)
  }

  const server = createServer(toNodeHandler({ fetch } as any) as any)
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
  server.unref()
  return { url: `http://127.0.0.1:${(server.address() as any).port}/mcp`, seen, sessions }
}
