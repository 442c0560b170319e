import type { MCPEditor } from "@opencode/plugin/promise/mcp"
import type { Delivery } from "../../catalog/delivery.ts"
import { mcpAction } from "../../documents/tool-names.ts"
import type { V2 } from "./native.ts"

export function addServers({ source, winners }: Delivery, editor: MCPEditor): void {
  source.delivered.servers = winners("servers").filter(({ name }) => !editor.get(name))
  for (const { name, transport, timeoutMs } of source.delivered.servers) {
    editor.set(name, { ...transport, ...(timeoutMs ? { timeout: { execution: timeoutMs } } : {}) })
  }
}

const CONNECT_MS = 10_000
const LIST_TOOLS_MS = 1000
const POLL_MS = 20

/** 2.x connects in the background, so the only prompt of an `opencode run` would go out without the servers' tools. */
export function awaitServers({ source }: Delivery, { context, register }: V2): void {
  const awaited = new Set<string>()

  async function statusOf(name: string): Promise<string | undefined> {
    return (await context.mcp.list()).data.find((server) => server.name === name)?.status.status
  }

  async function ready(name: string): Promise<void> {
    awaited.add(name)
    await until(CONNECT_MS, async () => ((await statusOf(name)) ?? "pending") !== "pending")
    if ((await statusOf(name)) !== "connected") return
    await until(LIST_TOOLS_MS, async () =>
      (await context.tool.list()).some(({ id }) => id.startsWith(mcpAction(name, ""))),
    )
  }

  async function beforePrompt(): Promise<void> {
    await Promise.allSettled(
      source.catalog.servers.filter(({ name }) => !awaited.has(name)).map(({ name }) => ready(name)),
    )
  }

  register(context.session.hook("prompt", beforePrompt))
}

async function until(limitMs: number, isDone: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + limitMs
  while (!(await isDone()) && Date.now() < deadline) await new Promise((done) => setTimeout(done, POLL_MS))
}
