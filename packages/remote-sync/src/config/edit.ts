import { editJsonc, editText } from "@opencode-kit/core"
import { createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser/lib/esm/main.js"
import type { Entry } from "./schema.ts"

export function editConfig(file: string, edit: (text: string) => string): void {
  editText(file, "{}\n", edit)
}

export function withEntry(text: string, entry: Entry): string {
  return editJsonc(text, ["repositories", -1], entry)
}

/** Cuts the entry and one comma. The library's own removal would take the neighbours' comments with it. */
export function withoutEntry(text: string, position: number): string {
  const entries: Node[] = findNodeAtLocation(parseTree(text) as Node, ["repositories"])?.children ?? []
  const [previous, entry] = [entries[position - 1], entries[position]]
  if (!entry) return text
  const comma = commaAfter(text, entry) ?? (previous && commaAfter(text, previous))
  const rest = comma === undefined ? text : text.slice(0, comma) + text.slice(comma + 1)
  const start = comma !== undefined && comma < entry.offset ? entry.offset - 1 : entry.offset
  const [before, after] = [rest.slice(0, start), rest.slice(start + entry.length)]
  return (/^[ \t]*\r?\n/.test(after) ? before.replace(/\r?\n[ \t]*$/, "") : before) + after
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(node.offset + node.length)
  scanner.scan()
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined
}
