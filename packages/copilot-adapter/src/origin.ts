import { closest } from "@opencode-kit/core"
import * as v from "valibot"
import type { Scan } from "./scan.ts"

/** Where a hook or an MCP server is defined. */
export interface Origin {
  file: string
  /** What its relative paths start from. */
  folder: string
  /** Set if it belongs to one agent. */
  agent?: string
}

/** Numbers and booleans are common where text is meant. */
export const Scalar = v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String))
export const Duration = v.nullish(v.pipe(Scalar, v.transform(Number), v.number(), v.gtValue(0)))

/** One entry, checked; undefined, with a Problem, if it is malformed. Values stay out of messages: they may be secrets. */
export function checkEntry<Schema extends v.ObjectSchema<v.ObjectEntries, undefined>>(
  schema: Schema,
  entry: unknown,
  { label, file, scan }: { label: string; file: string; scan: Scan },
): v.InferOutput<Schema> | undefined {
  const result = v.safeParse(schema, entry)
  if (!result.success) {
    const [issue] = result.issues
    const path = v.getDotPath(issue)
    const message = `${label}: ${path ? `"${path}"` : "the entry"} must be ${issue.expected ?? "valid"}`
    scan.report("error", file, message, "Correct it; this entry is left out.")
    return undefined
  }
  const known = Object.keys(schema.entries)
  for (const key of Object.keys(entry as object).filter((name) => !known.includes(name))) {
    const likely = closest(key, known)
    scan.report(
      "note",
      file,
      `${label}: "${key}" has no effect in OpenCode`,
      likely ? `Did you mean "${likely}"?` : "Nothing to do.",
    )
  }
  return result.output
}
