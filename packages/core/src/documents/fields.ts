import { closest } from "../closest.ts"
import { FileError, type Problem } from "../problem.ts"
import { parseDocument, splitList } from "./front-matter.ts"

/** A Markdown file on its way to becoming an agent, a command, a skill or an instruction. */
export interface Definition {
  name: string
  file: string
  text: string
  /** Whose defaults apply. Each reader understands the fields of all three. */
  dialect: "opencode" | "copilot" | "claude"
}

/** Typed access to front matter. `applyTo`, `applyto` and `apply-to` are one key. A value of the wrong type throws. */
export class Fields {
  readonly body: string
  readonly isStrict: boolean
  readonly definition: Definition
  readonly #problems: Problem[]
  readonly #values = new Map<string, { key: string; value: unknown }>()
  readonly #asked: string[] = []

  constructor(definition: Definition, problems: Problem[]) {
    const { data, body, isStrict } = parseDocument(definition.text, definition.file)
    this.body = body
    this.isStrict = isStrict
    this.definition = definition
    this.#problems = problems
    for (const key in data) this.#values.set(canonical(key), { key, value: data[key] })
  }

  value(key: string): unknown {
    this.#asked.push(key)
    return this.#values.get(canonical(key))?.value ?? undefined
  }

  /** Whether the key is spelt just so and holds a string. */
  hasExactText(key: string): boolean {
    const entry = this.#values.get(canonical(key))
    return entry?.key === key && typeof entry.value === "string"
  }

  text(key: string): string | undefined {
    const value = this.value(key)
    if (value === undefined) return undefined
    // `argument-hint: [file]` is a list to YAML and a hint to its author.
    if (Array.isArray(value)) return `[${value.join(", ")}]`
    return (typeof value === "object" ? this.fail(key, "text") : String(value)).trim() || undefined
  }

  flag(key: string): boolean | undefined {
    const value = this.value(key)
    if (value === undefined || typeof value === "boolean") return value
    if (/^(true|yes|on)$/i.test(String(value))) return true
    return /^(false|no|off)$/i.test(String(value)) ? false : this.fail(key, "true or false")
  }

  number(key: string): number | undefined {
    const value = this.value(key)
    if (value === undefined) return undefined
    const number = typeof value === "string" || typeof value === "number" ? Number(value) : Number.NaN
    return number >= 0 && Number.isFinite(number) ? number : this.fail(key, "a number that is not negative")
  }

  /** A YAML list, or text with commas. */
  list(key: string): string[] | undefined {
    const value = this.value(key)
    if (value === undefined) return undefined
    const items: unknown[] = Array.isArray(value) ? value.filter((item) => item !== null) : [value]
    if (items.some((item) => typeof item === "object" || typeof item === "boolean")) this.fail(key, "a list of names")
    return items.flatMap((item) => splitList(String(item)))
  }

  fail(key: string, expected: string): never {
    const written = this.#values.get(canonical(key))?.key ?? key
    const line = this.definition.text.split("\n").findIndex((text) => text.startsWith(written)) + 1
    const message = `"${written}" must be ${expected}`
    throw new FileError({ file: this.definition.file, line, message, remedy: "Correct it; the file is left out." })
  }

  note(message: string, remedy: string): void {
    this.#problems.push({ severity: "note", file: this.definition.file, message, remedy })
  }

  /** The fields that no reader has asked for. */
  rest(): Record<string, unknown> {
    const unread = new Map(this.#values)
    for (const key of this.#asked) unread.delete(canonical(key))
    return Object.fromEntries(Array.from(unread.values(), ({ key, value }) => [key, value]))
  }

  noteUnused(): void {
    const keys = Object.keys(this.rest())
    if (keys.length === 0) return
    const likely = keys.map((key) => closest(key, this.#asked)).find(Boolean)
    const remedy = likely ? `Did you mean "${likely}"?` : "Nothing to do."
    this.note(`No effect in OpenCode: ${keys.map((key) => `"${key}"`).join(", ")}`, remedy)
  }
}

const canonicalKeys = new Map<string, string>()

function canonical(key: string): string {
  const known = canonicalKeys.get(key) ?? key.toLowerCase().replace(/[-_]/g, "")
  canonicalKeys.set(key, known)
  return known
}
