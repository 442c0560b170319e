import { readFileSync } from "node:fs"
import { hasCode } from "@opencode-kit/core"
import { type Content, replaceText } from "../content/content.ts"

// An index is a line of JSON followed by the items' texts, which are most of it and so need no parsing.
// A snapshot is indexed before it is moved into place, so a tab, which JSON always escapes, stands for its root.
const ROOT_MARK = "\t"

interface Header {
  content: Content
  lengths: number[]
}

/** Takes the texts out of `content`. */
export function encodeIndex(content: Content): string {
  const texts: string[] = []
  const take = (text: string): string => {
    texts.push(text)
    return ""
  }
  for (const item of content.items) replaceText(item, take)
  const header: Header = { content, lengths: texts.map(({ length }) => length) }
  const json = JSON.stringify(header).replaceAll(inJson(content.root), ROOT_MARK)
  return `${json}\n${texts.join("")}`
}

/** Undefined if the index is absent or cut short. */
export function readIndex(file: string, root: string): Content | undefined {
  try {
    const text = readFileSync(file, "utf8")
    let offset = text.indexOf("\n") + 1
    const { content, lengths }: Header = JSON.parse(text.slice(0, offset).split(ROOT_MARK).join(inJson(root)))
    let taken = 0
    const next = (): string => {
      const start = offset
      offset += lengths[taken++] ?? 0
      return text.slice(start, offset)
    }
    for (const item of content.items) replaceText(item, next)
    return offset === text.length ? content : undefined
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, "ENOENT")) return undefined
    throw error
  }
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1)
}
