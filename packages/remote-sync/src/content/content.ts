import { relative, sep } from "node:path"
import type { Agent, CatalogCommand, Instruction, Named, Problem, Skill, SkillTree } from "@opencode-kit/core"

/** All that a source offers, before any filter. Plain data. */
export interface Content {
  root: string
  items: Item[]
  skillTrees: SkillTree[]
  problems: Problem[]
}

interface ItemOf<Kind, Value> {
  kind: Kind
  /** What a filter may call it. The first comes from its path. */
  names: string[]
  /** Unset if the file is left out. */
  value?: Value
  /** They matter only to those who load the item. */
  problems?: Problem[]
  /** What `${CLAUDE_PLUGIN_ROOT}` stands for, if its text says that. */
  pluginRoot?: string
  /** A command with !`…`. */
  hasShell?: boolean
}

export type Item =
  | ItemOf<"skills", Skill>
  | ItemOf<"agents", Agent>
  | ItemOf<"commands", CatalogCommand>
  | ItemOf<"instructions", Instruction>
  | ItemOf<"plugins", Named>

export const PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"

/** Replaces an item's one long text, if it has one. */
export function replaceText({ kind, value }: Item, replace: (text: string) => string): void {
  if (!value || kind === "plugins") return
  if (kind === "agents") value.prompt = replace(value.prompt)
  else if (kind === "commands") value.template = replace(value.template)
  else value.body = replace(value.body)
}

/** With forward slashes on every system. */
export function pathFrom(folder: string, file: string): string {
  const path = file.startsWith(folder + sep) ? file.slice(folder.length + 1) : relative(folder, file)
  return sep === "/" ? path : path.replaceAll(sep, "/")
}
