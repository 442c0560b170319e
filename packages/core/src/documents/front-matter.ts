import { FileError } from "../problem.ts"
import { isRecord } from "../records.ts"
import { parseYaml } from "./yaml.ts"

export interface Document {
  data: Record<string, unknown>
  body: string
  /** Whether a strict reader would get the same: the fence opens the file and the YAML needed no mending. */
  isStrict: boolean
}

const MAX_FRONT_MATTER_LENGTH = 64 * 1024
const OPENING = /^\s*---[ \t]*([a-z]*)[ \t]*\n/i
// Behind a comment, a code fence or an invisible character, a list of tools would go unread.
const MISPLACED = /^(?:.*\n){0,3}\W*?---+ *\n(?:[\w-]+:.*\n|[ \t-].*\n)*?(?:tools|permission|applyTo):/i
const CLOSING = /^---[ \t]*$/m

/** Splits Markdown from its YAML front matter, reading the common slips in it as their authors meant them. */
export function parseDocument(source: string, file: string): Document {
  const text = source.includes("\r") ? source.replace(/\r\n?/g, "\n") : source
  const opening = OPENING.exec(text)
  if (!opening && MISPLACED.test(text.slice(0, 2000))) {
    throw new FileError({
      file,
      line: 1,
      message: "The front matter does not open the file",
      remedy: 'Make "---" its first line.',
    })
  }
  if (!opening) return { data: {}, body: text.trim(), isStrict: true }

  const fail = (message: string, remedy: string, offset = -1): never => {
    throw new FileError({ file, line: opening[0].split("\n").length + offset, message, remedy })
  }
  const language = opening[1] ?? ""
  if (language && !/^ya?ml$/i.test(language))
    fail(`Front matter in "${language}" is never evaluated`, "Write it as YAML.")
  const rest = text.slice(opening[0].length)
  const closing = CLOSING.exec(rest) ?? fail("The front matter has no end", 'Close it with a "---" line.')
  if (closing.index > MAX_FRONT_MATTER_LENGTH) fail("The front matter is larger than 64 KiB", "Shorten it.")

  const header = rest.slice(0, closing.index)
  const body = rest.slice(closing.index + closing[0].length).trim()
  const data = parseMapping(header)
  if (data) return { data, body, isStrict: opening[0] === "---\n" && closing[0] === "---" }

  const mended: Record<string, unknown> = Object.create(null)
  for (const { block, offset } of topLevelBlocks(header)) {
    const entry = parseMapping(block) ?? parseMapping(mend(block))
    Object.assign(mended, entry ?? fail("The front matter is not valid YAML", "Correct or quote this value.", offset))
  }
  return { data: mended, body, isStrict: false }
}

function parseMapping(yaml: string): Record<string, unknown> | undefined {
  if (!/^\s*[^\s#]/m.test(yaml)) return {}
  const value = parseYaml(yaml)
  return isRecord(value) ? value : undefined
}

function topLevelBlocks(header: string): { block: string; offset: number }[] {
  let lines = 0
  return header.split(/^(?=[A-Za-z_][\w-]*[ \t]*:)/m).map((block) => {
    const offset = lines
    lines += block.split("\n").length - 1
    return { block, offset }
  })
}

const PROSE_KEY = /^(name|title|description|argument-?hint)$/i

/** Quotes what YAML chokes on. Whatever may be half of a list or a quotation is left to fail. */
function mend(block: string): string {
  const [, key, value = "", below = ""] = /^([\w-]+)[ \t]*:(.*)\n?([\s\S]*)$/.exec(block) ?? []
  if (!key) return block
  const inline = value.trim()
  const indented = below.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length))
  if (!inline || /^[|>][+-]?$/.test(inline)) {
    const items = indented.replace(/^([ ]*- +)([*{@`].*)$/gm, (_, dash: string, item: string) => dash + quoted(item))
    // js-yaml, unlike Bun, refuses a closing bracket that is level with its key.
    return `${key}: ${inline}\n${inline ? indented : items.replace(/^ +(?=[\]}],? *$)/gm, "$& ")}`
  }
  const whole = [inline, ...indented.split("\n").filter((line) => /^ +[^\s#]/.test(line))].map((line) => line.trim())
  // A key that was indented by mistake must not vanish into the text above it: it may be `tools`.
  if (/^[^\s#]|^\s+[a-z-]+:/m.test(below)) return block
  if (PROSE_KEY.test(key)) return `${key}: ${quoted(whole.join(" "))}`
  const text = whole.map((line) => line.replace(/\s#.*/, "").trim()).join(" ")
  if (/^\[.*\]$/.test(text)) return `${key}: [${splitList(text.slice(1, -1)).map(quoted).join(", ")}]`
  const isBroken = /^\[/.test(text) || /^\{.*:/.test(text) || whole.length > 1
  const items = splitList(text)
  if (isBroken || items.some((item) => /^["']/.test(item) && unquoted(item) === item)) return block
  return `${key}: ${JSON.stringify(items.map(unquoted).join(", "))}`
}

function quoted(text: string): string {
  return JSON.stringify(unquoted(text.trim()))
}

function unquoted(text: string): string {
  return /^(["'])(.*)\1$/.exec(text)?.[2] ?? text
}

/** Splits at the commas that are outside braces, brackets and parentheses. */
export function splitList(text: string): string[] {
  if (!text.includes(",")) return text.trim() ? [text.trim()] : []
  const items: string[] = []
  let [depth, start] = [0, 0]
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index)
    if ("{[(".includes(character)) depth++
    else if ("}])".includes(character)) depth = Math.max(0, depth - 1)
    else if (character === "," && depth === 0) {
      items.push(text.slice(start, index))
      start = index + 1
    }
  }
  return [...items, text.slice(start)].map((item) => item.trim()).filter(Boolean)
}
