import { type Host, Refusal } from "../host/host.ts"
import { decide } from "../permissions/rules.ts"
import { RecentMap } from "../recent-map.ts"
import { toolLimits } from "./agent-rules.ts"
import type { Command } from "./catalog.ts"

export interface TurnLimits {
  /** Announces that the session's next prompt is this command's. */
  expect(sessionId: string, command: Command): void
  /** The command whose turn the session is in. */
  commandOf(sessionId: string): Command | undefined
  allows(sessionId: string, tool: string): boolean
}

/** Holds a session to a command's `tools` from that command's prompt until the next one. */
export function trackTurns(host: Host): TurnLimits {
  const expected = new RecentMap<string, Command>()
  const running = new RecentMap<string, Command>()

  function allows(sessionId: string, tool: string): boolean {
    const tools = running.get(sessionId)?.tools
    const action = tool === "write" || tool === "patch" ? "edit" : tool
    return !tools || decide(toolLimits(tools), action, "*")?.effect === "allow"
  }

  host.on("prompt", ({ sessionId }) => {
    const command = expected.get(sessionId)
    expected.delete(sessionId)
    if (command) running.set(sessionId, command)
    else running.delete(sessionId)
    return undefined
  })
  host.on("beforeTool", ({ sessionId, tool }) => {
    if (!allows(sessionId, tool))
      throw new Refusal(`${tool} is not among the tools of ${running.get(sessionId)?.file}.`)
  })
  return {
    expect: (sessionId, command) => void expected.set(sessionId, command),
    commandOf: (sessionId) => running.get(sessionId),
    allows,
  }
}
