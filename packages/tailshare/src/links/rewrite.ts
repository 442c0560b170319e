import type { LoopbackLink } from "./find.ts"
import type { Resolve } from "./resolve.ts"

/** A log can hold thousands of URLs, and each line costs tokens in every later request. */
const MAX_LINES = 50

/** A line for each different link. */
export function linkLines(links: LoopbackLink[], resolve: Resolve): string {
  const lines = new Map<string, string>()
  for (const link of links) {
    if (lines.has(link.url)) continue
    if (lines.size === MAX_LINES)
      return [...lines.values(), "(more local links follow; see: tailshare list)"].join("\n")
    const shared = resolve(link)
    lines.set(link.url, shared ? `${link.url} -> ${shared}` : localOnly(link))
  }
  return [...lines.values()].join("\n")
}

/** Puts what `swap` gives in each link's place. The other links stay as they are, colour codes included. */
export function swapLinks(text: string, links: LoopbackLink[], swap: Resolve): string {
  let result = ""
  let copied = 0
  for (const link of links) {
    const replacement = swap(link)
    if (replacement === undefined) continue
    result += text.slice(copied, link.start) + replacement + link.trailer
    copied = link.end
  }
  return result + text.slice(copied)
}

export function localOnly({ url, port }: LoopbackLink): string {
  return `${url} (local-only; run: tailshare share ${port})`
}
