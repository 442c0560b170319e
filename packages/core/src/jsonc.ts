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
  const { applyEdits, modify } = library()
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "
  const formattingOptions = { insertSpaces: !indent.startsWith("\t"), tabSize: indent.length }
  return applyEdits(text, modify(text, path, value, { formattingOptions }))
}
