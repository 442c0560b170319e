export type Scheme = "https" | "http"

export const DEFAULT_PORTS: Record<Scheme, number> = { https: 443, http: 80 }

/** Where on the tailnet something is served. */
export interface Place {
  scheme: Scheme
  host: string
  port: number
  /** As Tailscale spells it: `/a` and `/a/` are one mount, but only the exact spelling removes it. */
  mount: string
}

export interface Mapping extends Place {
  /** The URL that requests go to. Empty for files, text and redirects. */
  target: string
}

/** A mapping's target on this machine. */
export interface Backend {
  scheme: Scheme
  host: string
  port: number
  /** Put before each request's path. Empty, or with no slash at its end. */
  base: string
}

/** The names by which a server on the ordinary loopback interface is known. */
const OWN_HOSTS = new Set(["localhost", "127.0.0.1", "0.0.0.0", "[::1]", "[::]"])

export function isLoopback(host: string): boolean {
  return OWN_HOSTS.has(host) || /^127(\.(25[0-5]|2[0-4]\d|1?\d?\d)){3}$/.test(host)
}

/** 127.0.0.2 and its like may each hold another server on the same port. */
export function isSameHost(one: string, other: string): boolean {
  return one === other || (OWN_HOSTS.has(one) && OWN_HOSTS.has(other))
}

export function backendOf({ target }: Mapping): Backend | undefined {
  const address = target.replace(/^https\+insecure:/, "https:")
  if (!/^https?:/.test(address) || !URL.canParse(address)) return undefined
  const { protocol, hostname: host, port, pathname } = new URL(address)
  const scheme = protocol === "https:" ? "https" : "http"
  if (!isLoopback(host)) return undefined
  return { scheme, host, port: Number(port) || DEFAULT_PORTS[scheme], base: prefixOf(pathname) }
}

export function leadsTo(mapping: Mapping, localPort: number): boolean {
  const backend = backendOf(mapping)
  return backend?.port === localPort && isSameHost(backend.host, "localhost")
}

/** Without a path, the link ends in a slash, so that a page's relative links stay below the mount. */
export function linkTo({ scheme, host, port, mount }: Place, path = "/"): string {
  return `${scheme}://${host}${port === DEFAULT_PORTS[scheme] ? "" : `:${port}`}${prefixOf(mount)}${path}`
}

export function prefixOf(mount: string): string {
  return mount.replace(/\/$/, "")
}

/** Whether a path, perhaps with a query, is `prefix` or below it by whole segments. */
export function isBelow(prefix: string, path: string): boolean {
  return path.startsWith(prefix) && "/?#".includes(path.charAt(prefix.length))
}

export function isSameMapping(one: Mapping, other: Mapping): boolean {
  return (["scheme", "host", "port", "mount", "target"] as const).every((key) => one[key] === other[key])
}
