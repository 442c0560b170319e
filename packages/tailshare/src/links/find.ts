import { DEFAULT_PORTS, isLoopback, type Scheme } from "../tailscale/mapping.ts"

export interface LoopbackLink {
  start: number
  end: number
  url: string
  /** What else lies between `start` and `end`: colour codes, then the punctuation that followed. */
  trailer: string
  scheme: Scheme
  /** Empty, or `user:password@`. */
  credentials: string
  host: string
  port: number
  /** Path, query and fragment. */
  path: string
}

// Every repeated group is bounded or cannot be retried, which keeps hostile text linear.
const COLOUR = String.raw`\x1b\[[\d;:]{0,40}[mK]`
const GAP = `(?:${COLOUR}){0,8}`
const SCHEME = `h${GAP}t${GAP}t${GAP}p${GAP}(?:s${GAP})?`
// Anything but spaces, quotes, brackets, list separators, box drawing and wide punctuation.
const PLAIN = String.raw`[^\x00-\x20\x7f-\xa0"'\x60<>\\^{|}()[\],;\u2000-\u2bff\u3000-\u303f\ufe00-\uffef]`
const PIECE = String.raw`${PLAIN}+|${COLOUR}|[,;](?!https?:)|\(${PLAIN}*\)|\[${PLAIN}*\]`
const URL_AT_SLASHES = new RegExp(`(?<=(${SCHEME})):\\/\\/(?:${PIECE}){1,256}`, "iy")
const COLOURS = new RegExp(COLOUR, "gi")
const ORIGIN = /^(https?):\/\/([^/?#@]{1,256}@)?(localhost|[\d.]{6,14}\d|\[::1?\])(?::(\d{1,5}))?(?![\w@-]|[.:]\w)/i
const PUNCTUATION = ".,;:!?*~"

/** The web links to this machine's loopback in `text`, in order. A URL inside another one belongs to that one. */
export function* findLoopbackLinks(text: string): Generator<LoopbackLink> {
  for (let slashes = text.indexOf("://"); slashes !== -1; ) {
    URL_AT_SLASHES.lastIndex = slashes
    const match = URL_AT_SLASHES.exec(text)
    const end = slashes + (match?.[0].length ?? 3)
    const link = match?.[1] && parseLink(text, slashes - match[1].length, end)
    if (link) yield link
    slashes = text.indexOf("://", end)
  }
}

function parseLink(text: string, start: number, end: number): LoopbackLink | undefined {
  const raw = text.slice(start, end)
  const colours = raw.includes("\x1b") ? raw.match(COLOURS) : null
  const plain = colours ? raw.replace(COLOURS, "") : raw
  const [origin, schemeText = "", credentials = "", hostText = "", portText] = ORIGIN.exec(plain) ?? []
  if (!origin) return undefined
  const scheme = schemeText.length === 5 ? "https" : "http"
  const host = hostText.toLowerCase()
  const port = portText ? Number(portText) : DEFAULT_PORTS[scheme]
  // `localhost:$PORT` has a port, but not one that can be known.
  const isTemplate = !portText && plain[origin.length] === ":"
  if (isTemplate || !isLoopback(host) || port < 1 || port > 65535) return undefined

  let length = /[/?#]/.test(plain.charAt(origin.length)) ? plain.length : origin.length
  while (PUNCTUATION.includes(plain.charAt(length - 1))) length--
  const url = plain.slice(0, length)
  const trailer = (colours?.join("") ?? "") + plain.slice(length)
  return { start, end, url, trailer, scheme, credentials, host, port, path: url.slice(origin.length) }
}
