import type { Inspection } from "@opencode-kit/core"
import { loadSettings } from "./settings.ts"

export { type Explanation, explain } from "./explain.ts"
export { formatRule, type LoggedRefusal, readRefusals } from "./refusals.ts"
export { resolvedAgents } from "./resolved-agents.ts"
export { loadSettings }

export function inspect(directory: string): Inspection {
  const { delegation, file, problems } = loadSettings(directory)
  const items = file ? [{ kind: "setting", name: `delegation: ${delegation}`, source: file, promptBytes: 0 }] : []
  return { items, problems }
}
