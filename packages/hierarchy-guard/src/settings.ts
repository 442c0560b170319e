import { join } from "node:path"
import {
  closest,
  FileError,
  isRecord,
  type Problem,
  problemFrom,
  projectFolders,
  readJsonc,
  userFolders,
} from "@opencode-kit/core"

const DELEGATIONS = ["inherit", "strict", "off"] as const
const FILE_NAME = "hierarchy-guard.json"

/** Whether an ancestor's denials bind a subagent: unless its definition names the action, always, or never. */
export type Delegation = (typeof DELEGATIONS)[number]

export interface Settings {
  delegation: Delegation
  /** The file that chose it. */
  file?: string
  problems: Problem[]
}

/** The nearest file that sets `delegation` decides. A broken one may have meant "strict", so it counts as that. */
export function loadSettings(directory: string): Settings {
  const folders = [...projectFolders(directory).map((folder) => join(folder, ".opencode")), userFolders().opencode]
  for (const file of folders.map((folder) => join(folder, FILE_NAME))) {
    try {
      const delegation = readDelegation(file)
      if (delegation) return { delegation, file, problems: [] }
    } catch (error) {
      const problem = problemFrom(error, file)
      const remedy = `${problem.remedy} Until then, delegation is "strict".`
      return { delegation: "strict", file, problems: [{ ...problem, remedy }] }
    }
  }
  return { delegation: "inherit", problems: [] }
}

function readDelegation(file: string): Delegation | undefined {
  const settings = readJsonc(file)
  if (settings === undefined) return undefined
  if (!isRecord(settings)) {
    throw new FileError({ file, message: "The file must hold an object", remedy: 'Write { "delegation": "strict" }.' })
  }
  const { $schema: _, delegation, ...unknown } = settings
  for (const key of Object.keys(unknown)) {
    const remedy = closest(key, ["delegation"]) ? 'Did you mean "delegation"?' : 'The only key is "delegation".'
    throw new FileError({ file, message: `Unknown key "${key}"`, remedy })
  }
  const known = DELEGATIONS.find((name) => typeof delegation === "string" && name === delegation.toLowerCase())
  if (known || delegation === undefined) return known
  const message = `"delegation" cannot be ${JSON.stringify(delegation)}`
  throw new FileError({ file, message, remedy: 'Use "inherit", "strict" or "off".' })
}
