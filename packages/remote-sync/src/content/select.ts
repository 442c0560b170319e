import { closest, type Problem } from "@opencode-kit/core"
import { labelOf, shortName } from "../config/address.ts"
import { filterTest, includedNames, nameTest } from "../config/filter.ts"
import type { Source } from "../config/read.ts"
import { KINDS, type Kind } from "../config/schema.ts"
import { type Content, type Item, PLUGIN_ROOT, replaceText } from "./content.ts"

/** What one entry of the config takes from its source. */
export interface Selection {
  content: Content
  items: Item[]
  problems: Problem[]
  /** Code that was found and that the entry says nothing about. The user is told in the interface. */
  withheld: Problem[]
}

const MAX_LISTED_NAMES = 10

/** Finishes the chosen items of `content` in place. */
export function select(content: Content, source: Source, configFile: string): Selection {
  const { choices } = source
  const note = (message: string, remedy: string): Problem => {
    return { severity: "note", file: configFile, message: `${labelOf(source)} ${message}`, remedy }
  }
  const tests = new Map(KINDS.map((kind) => [kind, filterTest(choices[kind] ?? (kind === "plugins" ? [] : "*"))]))
  const items: Item[] = []
  const problems = [...content.problems]
  for (const item of content.items) {
    if (item.kind === "skills") nameAfterSource(item, source)
    if (!tests.get(item.kind)?.(item.names)) continue
    if (item.problems) problems.push(...item.problems)
    if (!item.value) continue
    if (item.pluginRoot) replaceText(item, (text) => text.split(PLUGIN_ROOT).join(item.pluginRoot))
    if (item.kind === "commands" && choices.shell) item.value.runsShell = true
    items.push(item)
  }

  if (content.items.length === 0) {
    problems.push(note("holds no skill, agent, command, instruction or plugin", 'Check its "url" and "path".'))
  }
  for (const kind of KINDS) {
    for (const { name, likely } of unmatched(content, kind, includedNames(choices[kind] ?? "*") ?? [])) {
      problems.push(note(`has no ${kind} named "${name}"`, likely ? `Did you mean "${likely}"?` : "Check the filter."))
    }
  }
  const withheld: Problem[] = []
  const plugins = choices.plugins === undefined ? content.items.filter(({ kind }) => kind === "plugins") : []
  if (plugins.length > 0) {
    const remedy = 'To run them, add "plugins": "*", or a list of names, to its entry; "plugins": [] ends this notice.'
    withheld.push(note(`has plugins, which are not loaded: ${listed(plugins)}`, remedy))
  }
  const scripted = choices.shell === undefined ? items.filter(({ hasShell }) => hasShell) : []
  if (scripted.length > 0) {
    const remedy = 'To run it, add "shell": true to its entry; "shell": false ends this notice.'
    withheld.push(note(`has commands with shell code, which stays text: ${listed(scripted)}`, remedy))
  }
  return { content, items, problems, withheld }
}

/** A snapshot does not know its URL, so a skill that is the whole repository may have no name yet. */
function nameAfterSource({ names, value }: Item, source: Source): void {
  if (names.length > 0) return
  names.push(shortName(source))
  if (value) value.name = shortName(source)
}

function unmatched({ items }: Content, kind: Kind, wanted: string[]): { name: string; likely?: string }[] {
  if (wanted.length === 0) return []
  const names = items.filter((item) => item.kind === kind).flatMap((item) => item.names)
  return wanted
    .filter((name) => name !== "__none__" && !names.some(nameTest(name)))
    .map((name) => ({ name, likely: closest(name, names) }))
}

function listed(items: Item[]): string {
  const names = items.slice(0, MAX_LISTED_NAMES).map(({ value }) => value?.name)
  return names.join(", ") + (items.length > names.length ? ` and ${items.length - names.length} more` : "")
}
