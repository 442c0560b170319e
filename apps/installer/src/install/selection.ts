import { join } from "node:path"
import { UsageError, unknownName, userFolders } from "@opencode-kit/core"
import { dirOption, projectFolder } from "../project-folder.ts"
import { type Component, components } from "./components.ts"

export const selectionOptions = {
  all: { type: "boolean", description: "Everything in the kit" },
  global: { type: "boolean", short: "g", description: "For every project, in OpenCode's global folder" },
  dir: dirOption,
  force: { type: "boolean", description: "Also touch an edited or foreign file, after a backup" },
  "dry-run": { type: "boolean", description: "Show what would change" },
} as const

export interface Selectors {
  all?: boolean
  global?: boolean
  dir?: string
}

export interface Selection {
  chosen: Component[]
  configFolder: string
}

/** Undefined if the user left the picker. */
export async function select(
  verb: string,
  names: string[],
  { all, global, dir }: Selectors,
): Promise<Selection | undefined> {
  if (global && dir !== undefined) throw new UsageError("Give either --global or --dir.")
  if (all && names.length > 0) throw new UsageError("Give either names or --all.")
  const configFolder = global ? userFolders().opencode : join(projectFolder(dir), ".opencode")
  if (all) return { chosen: components, configFolder }
  const wanted = names.length > 0 ? names : await pick(verb, configFolder)
  return wanted && { chosen: [...new Set(wanted.map(componentNamed))], configFolder }
}

function componentNamed(written: string): Component {
  const name = written.toLowerCase().replace(/^@opencode-kit\//, "")
  const component = components.find((known) => known.name === name)
  if (!component)
    throw unknownName(
      "plugin",
      written,
      components.map((known) => known.name),
    )
  return component
}

async function pick(verb: string, configFolder: string): Promise<string[] | undefined> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new UsageError(`Name what to ${verb}, or give --all: ${components.map(({ name }) => name).join(", ")}.`)
  }
  const { isCancel, multiselect } = await import("@clack/prompts")
  const picked = await multiselect({
    message: `What do you want to ${verb}? (${configFolder})`,
    options: components.map(({ name, summary }) => ({ value: name, hint: summary })),
    output: process.stderr,
  })
  return isCancel(picked) ? undefined : (picked as string[])
}
