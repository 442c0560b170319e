import type { Inspection } from "@opencode-kit/core"

export function inspect(_directory: string): Inspection {
  return { items: [], problems: [] }
}
