import { FileError, parseJsonc, readText } from "@opencode-kit/core"

/** A config as written. Maps keep the order of all keys, where objects would move numeric ones to the front. */
export type Settings = Map<string, Value>
export type Value = string | number | boolean | null | Unquoted | Value[] | Settings

/** A reference outside any string, as in `"timeout": {env:TIMEOUT}`. OpenCode fills it in before it parses. */
class Unquoted {
  constructor(readonly text: string) {}
}

const MAX_BYTES = 16 * 1024 * 1024
const MAX_DEPTH = 100
// A comment, a string, an unquoted reference or a bracket. Unclosed ones match too, which keeps the scan linear.
const TOKEN = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\{(?:env|file):[^{}"\n]+\}|[[\]{}]/g

/** Undefined if there is no such file. */
export function readSettings(file: string): Settings | undefined {
  const text = readText(file, MAX_BYTES)
  return text === undefined ? undefined : parseSettings(text, file)
}

export function parseSettings(text: string, file: string): Settings {
  let depth = 0
  // Each string gets a leading letter, so that no key looks like a number and references can pass as strings.
  const tagged = text.replace(TOKEN, (token) => {
    if (token.startsWith('"')) return `"s${token.slice(1)}`
    if (token.startsWith("{") && token.length > 1) return JSON.stringify(`u${token}`)
    if (token === "}" || token === "]") depth--
    if ((token === "{" || token === "[") && ++depth > MAX_DEPTH) {
      throw new FileError({ file, message: `It is nested more than ${MAX_DEPTH} levels deep`, remedy: "Flatten it." })
    }
    return token
  })
  const parsed = parseJsonc(tagged, file)
  const value = parsed === undefined ? new Map() : untag(parsed)
  if (value instanceof Map) return value
  throw new FileError({ file, message: "It does not hold a JSON object", remedy: "Put the settings between { and }." })
}

function untag(value: unknown): Value {
  if (typeof value === "string") return value.startsWith("u") ? new Unquoted(value.slice(1)) : value.slice(1)
  if (Array.isArray(value)) return value.map(untag)
  if (typeof value !== "object" || value === null) return value as number | boolean | null
  return new Map(Object.entries(value).map(([key, child]) => [key.slice(1), untag(child)]))
}

/** Later layers win: objects merge, arrays replace, null removes. A key stays where it first appeared. */
export function merge(...layers: Settings[]): Settings {
  const merged: Settings = new Map()
  for (const [key, value] of layers.flatMap((layer) => [...layer])) {
    if (value === null) merged.delete(key)
    else merged.set(key, value instanceof Map ? merge(section(merged, key), value) : value)
  }
  return merged
}

/** The object at a path; empty if something else is there. */
export function section(value: Value | undefined, ...path: string[]): Settings {
  if (!(value instanceof Map)) return new Map()
  const [key, ...rest] = path
  return key === undefined ? value : section(value.get(key), ...rest)
}

export function list(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : []
}

export function toFileText(settings: Settings): string {
  return `${toJson(settings, "\n")}\n`
}

/** On one line, unless `margin` is a line break and its indentation. */
export function toJson(value: Value, margin = ""): string {
  if (value instanceof Unquoted) return value.text
  if (typeof value !== "object" || value === null) return JSON.stringify(value)
  const inner = margin && `${margin}  `
  const [open, close] = Array.isArray(value) ? "[]" : "{}"
  const items = Array.isArray(value)
    ? value.map((item) => toJson(item, inner))
    : [...value].map(([key, child]) => `${JSON.stringify(key)}: ${toJson(child, inner)}`)
  return items.length === 0 ? `${open}${close}` : `${open}${inner}${items.join(`,${inner || " "}`)}${margin}${close}`
}
