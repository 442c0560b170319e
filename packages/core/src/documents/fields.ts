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
  readonly #values = new Map<string, { key: string; value: unknown; isRead: boolean }>()
  readonly #absent: string[] = []

  constructor(definition: Definition, problems: Problem[]) {
    const { data, body, isStrict } = parseDocument(definition.text, definition.file)
    this.body = body
    this.isStrict = isStrict
    this.definition = definition
    this.#problems = problems
    for (const key in data) this.#values.set(canonical(key), { key, value: data[key], isRead: false })
  }

  value(key: string): unknown {
    const entry = this.#values.get(canonical(key))
    if (entry) entry.isRead = true
    else this.#absent.push(key)
    return entry?.value ?? undefined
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
    const names: string[] = []
    for (const item of Array.isArray(value) ? value : [value]) {
      if (typeof item === "string" || typeof item === "number") names.push(...splitList(String(item)))
      else if (item !== null) this.fail(key, "a list of names")
    }
    return names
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
    const unread: Record<string, unknown> = {}
    for (const { key, value, isRead } of this.#values.values()) if (!isRead) unread[key] = value
    return unread
  }

  noteUnused(): void {
    const keys = Object.keys(this.rest())
    if (keys.length === 0) return
    const absent = this.#absent
    this.#problems.push({
      severity: "note",
      file: this.definition.file,
      message: `No effect in OpenCode: "${keys.join('", "')}"`,
      // Only `doctor` reads this, and the search is too slow for start-up.
      get remedy() {
        const likely = keys.map((key) => closest(key, absent)).find(Boolean)
        return likely ? `Did you mean "${likely}"?` : "Nothing to do."
      },
    })
  }
}

const canonicalKeys = new Map<string, string>()

function canonical(key: string): string {
  const known = canonicalKeys.get(key)
  if (known !== undefined) return known
  const plain = key.toLowerCase().replace(/[-_]/g, "")
  canonicalKeys.set(key, plain)
  return plain
}
