import type { Rule } from "../permissions/rules.ts"
import type { Fields } from "./fields.ts"
import { rulesForTool } from "./tool-names.ts"

/** A list of tools as allow rules. Undefined where there is no list, or it holds `*`. */
export function readToolList(fields: Fields, key: string): Rule[] | undefined {
  const entries = fields.list(key)
  if (!entries || entries.includes("*")) return undefined
  const rules = new Map<string, Rule>()
  const absent: string[] = []
  for (const entry of entries.some((entry) => entry.includes(" ")) ? entries.flatMap(splitAtSpaces) : entries) {
    const found = rulesForTool(entry)
    if (found.length === 0) absent.push(entry)
    for (const rule of found) rules.set(rule.resource === "*" ? rule.action : `${rule.action} ${rule.resource}`, rule)
  }
  if (absent.length > 0) fields.note(`OpenCode has no tool for: ${absent.join(", ")}`, "Nothing to do.")
  return [...rules.values()]
}

/** The Agent Skills format separates tools with spaces, but the name of an MCP server may hold one too. */
function splitAtSpaces(entry: string): string[] {
  if (!entry.includes(" ")) return [entry]
  const words = entry.match(/\w+\([^)]*\)|\S+/g) ?? []
  const isBuiltIn = (word: string): boolean => rulesForTool(word).every(({ action }) => !action.includes("_"))
  return words.filter(isBuiltIn).length * 2 > words.length ? words : [entry]
}
