import { findLoopbackLinks, type LoopbackLink } from "./find.ts"

type Range = [start: number, end: number]

const FENCE = /^(?:[ \t>]|[-*+] |\d{1,9}[.)] ){0,40}(`{3,}|~{3,})/
const LIST_ITEM = /^[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]/
const INDENTED = /^(?: {4}| {0,3}\t)/

/** The loopback links of a Markdown text that are outside code. A command must keep the address that it was given. */
export function linksInProse(text: string): LoopbackLink[] {
  const links = [...findLoopbackLinks(text)]
  if (links.length === 0) return links
  const prose = proseRanges(text)
  let range = prose.next().value
  return links.filter(({ start }) => {
    while (range && range[1] <= start) range = prose.next().value
    return range !== undefined && range[0] <= start
  })
}

function* proseRanges(text: string): Generator<Range, undefined> {
  let fence: string | undefined
  let paragraphStart: number | undefined
  let isInList = false
  let offset = 0
  for (const line of text.split("\n")) {
    const marker = fenceOf(line)
    const isBlank = line.trim() === ""
    const isItem = LIST_ITEM.test(line)
    const isIndentedCode = paragraphStart === undefined && !isInList && INDENTED.test(line)
    const isProse = !fence && !marker && !isBlank && !isIndentedCode
    if (paragraphStart !== undefined && (!isProse || isItem)) {
      yield* outsideSpans(text, paragraphStart, offset)
      paragraphStart = undefined
    }
    if (isProse) {
      if (paragraphStart === undefined) isInList = isItem || (isInList && /^\s/.test(line))
      paragraphStart ??= offset
    } else if (!fence) fence = marker
    else if (marker?.startsWith(fence) && line.trimEnd().endsWith(marker)) fence = undefined
    offset += line.length + 1
  }
  if (paragraphStart !== undefined) yield* outsideSpans(text, paragraphStart, text.length)
}

function fenceOf(line: string): string | undefined {
  const [opening = "", marker] = FENCE.exec(line) ?? []
  // More backticks on the line make it a code span.
  return marker?.startsWith("`") && line.includes("`", opening.length) ? undefined : marker
}

/** A code span runs from some backticks to the next run of just as many. */
function* outsideSpans(text: string, start: number, end: number): Generator<Range> {
  const paragraph = text.slice(start, end)
  const lastRuns = new Map<number, number>()
  for (const run of paragraph.matchAll(/`+/g)) lastRuns.set(run[0].length, run.index)
  let from = start
  let open = 0
  for (const { 0: run, index } of lastRuns.size > 0 ? paragraph.matchAll(/`+/g) : []) {
    if (open === run.length) {
      open = 0
      from = start + index + run.length
    } else if (open === 0 && lastRuns.get(run.length) !== index && paragraph[index - 1] !== "\\") {
      open = run.length
      yield [from, start + index]
    }
  }
  yield [from, end]
}
