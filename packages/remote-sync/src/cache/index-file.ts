import { readFileSync } from "node:fs"
import { hasCode } from "@opencode-kit/core"
import { type Content, replaceText } from "../content/content.ts"

// An index is a line of JSON followed by the items' texts, which are most of it and so need no parsing. One character
// beyond ASCII doubles the memory of a whole string, so the texts that have any are in a second file.
const WIDE = ".wide"
const BEYOND_ASCII = /[\u0080-\uffff]/g
// A snapshot is indexed before it is moved into place, so a tab, which JSON always escapes, stands for its root.
const ROOT_MARK = "\t"

interface Header {
  content: Content
  /** Negative for a text in the second file. */
  lengths: number[]
}

/** Takes the texts out of `content`. */
export function writeIndex(file: string, content: Content, write: (file: string, text: string) => void): void {
  const [plain, wide, lengths]: [string[], string[], number[]] = [[], [], []]
  const take = (text: string): string => {
    const isPlain = Buffer.byteLength(text) === text.length
    ;(isPlain ? plain : wide).push(text)
    lengths.push(isPlain ? text.length : -text.length)
    return ""
  }
  for (const item of content.items) replaceText(item, take)
  const header = JSON.stringify({ content, lengths } satisfies Header)
    .replaceAll(inJson(content.root), ROOT_MARK)
    .replace(BEYOND_ASCII, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
  write(file + WIDE, wide.join(""))
  write(file, `${header}\n${plain.join("")}`)
}

/** Undefined if the index is absent or cut short. */
export function readIndex(file: string, root: string): Content | undefined {
  try {
    const plain = { text: readFileSync(file, "latin1"), offset: 0 }
    const wide = { text: readFileSync(file + WIDE, "utf8"), offset: 0 }
    plain.offset = plain.text.indexOf("\n") + 1
    const header = plain.text.slice(0, plain.offset).split(ROOT_MARK).join(inJson(root))
    const { content, lengths }: Header = JSON.parse(header)
    let taken = 0
    const next = (): string => {
      const length = lengths[taken++] ?? 0
      const from = length < 0 ? wide : plain
      from.offset += Math.abs(length)
      return from.text.slice(from.offset - Math.abs(length), from.offset)
    }
    for (const item of content.items) replaceText(item, next)
    return [plain, wide].every(({ text, offset }) => offset === text.length) ? content : undefined
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, "ENOENT")) return undefined
    throw error
  }
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1)
}
