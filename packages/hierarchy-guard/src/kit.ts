import type { Inspection } from "@opencode-kit/core"
import { loadSettings } from "./settings.ts"

export function inspect(directory: string): Inspection {
  const { delegation, file = "default", problems } = loadSettings(directory)
  return { items: [{ kind: "setting", name: `delegation: ${delegation}`, source: file, promptBytes: 0 }], problems }
}
