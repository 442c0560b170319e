import type { JSONRPCRequest, JSONRPCResponse } from "@modelcontextprotocol/client"
import { isRecord } from "@opencode-kit/core"
import { Failure } from "./failure.ts"
import type { Link, Session } from "./link.ts"
import { isSessionless, ownRequest } from "./messages.ts"

export type Tool = Record<string, unknown>

// A server without sessions can restart with other tools and give no sign of it.
const TRUSTED_FOR_MS = 2000
const MAX_PAGES = 1000

/** The server's tools, asked for by the bridge itself: a client need not list a tool before it calls it. */
export class ToolCatalog {
  private listing: { session: Session; at: number; tools: Promise<Map<unknown, Tool>> } | undefined

  constructor(private readonly link: Link) {}

  /** The tool that a `tools/call` names. */
  async find(call: JSONRPCRequest, session: Session): Promise<Tool | undefined> {
    if (this.listing?.session !== session || performance.now() - this.listing.at > TRUSTED_FOR_MS) {
      this.listing = { session, at: performance.now(), tools: this.list(call, session) }
      this.listing.tools.catch(() => this.forget())
    }
    return (await this.listing.tools).get(call.params?.name)
  }

  forget(): void {
    this.listing = undefined
  }

  private async list(call: JSONRPCRequest, session: Session): Promise<Map<unknown, Tool>> {
    const envelope = Object.entries(call.params?._meta ?? {}).filter(([key]) => key !== "progressToken")
    const _meta = isSessionless(call) ? Object.fromEntries(envelope) : undefined
    const tools = new Map<unknown, Tool>()
    let cursor: unknown
    for (let page = 0; page < MAX_PAGES; page++) {
      const { response } = await this.link.request(ownRequest("tools/list", { _meta, cursor }), session)
      if ("error" in response) throw new Failure(`The server did not list its tools: ${response.error.message}`)
      for (const tool of toolsIn(response.result)) {
        // Of two tools with one name, either might run.
        const twin = tools.get(tool.name)
        if (!twin || isReadOnlyTool(twin)) tools.set(tool.name, tool)
      }
      cursor = response.result.nextCursor
      if (!cursor) return tools
    }
    throw new Failure(`The server's list of tools did not end after ${MAX_PAGES} pages.`)
  }
}

export function isReadOnlyTool(tool: Tool | undefined): boolean {
  return isRecord(tool?.annotations) && tool.annotations.readOnlyHint === true
}

export function withReadOnlyTools(response: JSONRPCResponse): JSONRPCResponse {
  if ("error" in response) return response
  return { ...response, result: { ...response.result, tools: toolsIn(response.result).filter(isReadOnlyTool) } }
}

function toolsIn({ tools }: Record<string, unknown>): Tool[] {
  return Array.isArray(tools) ? tools.filter(isRecord) : []
}
