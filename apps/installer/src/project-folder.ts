import { realpathSync } from "node:fs"
import { resolve } from "node:path"
import { isFolder, UserError } from "@opencode-kit/core"

export const dirOption = {
  type: "string",
  value: "D",
  description: "The project's folder (default: the current one)",
} as const

/** The folder that `--dir` names, by its real path, as OpenCode knows it. */
export function projectFolder(dir: string | undefined): string {
  const folder = resolve(dir ?? ".")
  if (!isFolder(folder)) throw new UserError(`${folder} is not a folder.`)
  return realpathSync(folder)
}
