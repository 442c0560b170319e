import type { Instruction } from "../catalog/catalog.ts"
import type { Fields } from "./fields.ts"

const EVERYTHING = new Set(["*", "**", "**/*", "**/**"])

/** Undefined if the file says nothing. */
export function readInstruction(fields: Fields): Instruction | undefined {
  const { name, file } = fields.definition
  const description = fields.text("description")?.replace(/\s+/g, " ")
  const written = fields.list("applyTo") ?? fields.list("paths") ?? []
  const patterns = written.map((glob) => glob.replace(/^["']|["']$/g, ""))
  const globs = patterns.filter((glob) => !glob.startsWith("!"))
  if (globs.length < patterns.length)
    fields.note('A pattern that starts with "!" has no effect', "Copilot ignores it too.")
  const isAlwaysOn = patterns.length === 0 ? !description : globs.some((glob) => EVERYTHING.has(glob))
  const instruction = { name: fields.text("name") ?? name, file, body: fields.body, description }
  fields.noteUnused()
  return fields.body ? { ...instruction, globs: isAlwaysOn ? undefined : globs } : undefined
}
