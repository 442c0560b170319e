import type * as Jsonc from "jsonc-parser"
import { FileError } from "./problem.ts"
import { readText } from "./text-file.ts"

// The package's main entry cannot be bundled, and plain JSON needs none of it.
const library = (): typeof Jsonc => require("jsonc-parser/lib/esm/main.js")

/** A JSON file that may have comments and trailing commas; undefined if it is absent or holds no value. */
export function readJsonc(file: string, maxBytes?: number): unknown {
  const text = readText(file, maxBytes)
  return text === undefined ? undefined : parseJsonc(text, file)
}

export function parseJsonc(text: string, file: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    const { parse, printParseErrorCode } = library()
    const errors: Jsonc.ParseError[] = []
    const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true })
    const [first] = errors
    if (!first) return value
    const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&")
    const line = text.slice(0, first.offset).split("\n").length
    throw new FileError({ file, line, message: `Invalid JSON: ${cause.toLowerCase()}`, remedy: "Correct that line." })
  }
}

/** Sets one value (undefined removes it; index -1 appends), keeping the text's comments, indentation and line ends. */
export function editJsonc(text: string, path: (string | number)[], value: unknown): string {
  const { applyEdits, modify, parseTree } = library()
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "
  const appended = value === undefined ? undefined : append(text, parseTree(text), path, value, indent)
  const formattingOptions = { insertSpaces: !indent.startsWith("\t"), tabSize: indent.length }
  return appended ?? applyEdits(text, modify(text, path, value, { formattingOptions }))
}

/** Adds a last member on a line of its own. The library would put it before the comment on the previous one. */
function append(
  text: string,
  node: Jsonc.Node | undefined,
  path: (string | number)[],
  value: unknown,
  indent: string,
): string | undefined {
  const [key, ...below] = path
  if (!node || key === undefined || node.type !== (typeof key === "string" ? "object" : "array")) return undefined
  const child = library().findNodeAtLocation(node, [key])
  if (child) return append(text, child, below, value, indent)

  const last = node.children?.at(-1)
  const lastEnd = last ? last.offset + last.length : node.offset + 1
  const [, between = "", eol, margin] =
    /^([\s\S]*?)(\r?\n)([ \t]*)$/.exec(text.slice(lastEnd, node.offset + node.length - 1)) ?? []
  if (!eol) return undefined
  const nested = below.reduceRight((inner, name) => (typeof name === "string" ? { [name]: inner } : [inner]), value)
  const member = `${typeof key === "string" ? `${JSON.stringify(key)}: ` : ""}${JSON.stringify(nested, null, indent)}`
  const hasTrailingComma = library().stripComments(between).includes(",")
  const lines = `\n${member}${hasTrailingComma ? "," : ""}`.replaceAll("\n", `${eol}${margin}${indent}`)
  return `${text.slice(0, lastEnd)}${last && !hasTrailingComma ? "," : ""}${between}${lines}${text.slice(lastEnd + between.length)}`
}
