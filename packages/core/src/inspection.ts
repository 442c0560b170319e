import type { Problem } from "./problem.ts"

/** What a plugin would load in one folder, as `opencode-kit doctor` prints it. */
export interface Inspection {
  items: InspectedItem[]
  problems: Problem[]
}

export interface InspectedItem {
  kind: string
  name: string
  /** The file or Git source that it comes from. */
  source: string
  /** Where it is defined, if `source` does not say. */
  file?: string
  /** What it adds to every model request. */
  promptBytes: number
}
