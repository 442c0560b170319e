import { emptyCatalog, type Inspection, inspectCatalog } from "@opencode-kit/core"

export function inspect(directory: string): Inspection {
  return inspectCatalog(emptyCatalog(), directory)
}
