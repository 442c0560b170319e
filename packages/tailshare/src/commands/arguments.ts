import { printable, UsageError } from "@opencode-kit/core"
import type { Wish } from "../sharing/placement.ts"
import { prefixOf } from "../tailscale/mapping.ts"

export const PLACE_OPTIONS = {
  path: { type: "string", value: "/NAME", description: "Mount under this path on port 443. Tailscale strips it." },
  port: { type: "string", value: "N", description: "The port in the link" },
} as const

export function parseWish(options: { path?: string; port?: string }, localPort = ""): Wish {
  return {
    localPort: parsePort(localPort),
    mount: options.path === undefined ? undefined : parseMount(options.path),
    port: options.port === undefined ? undefined : parsePort(options.port),
  }
}

export function parsePort(text: string): number {
  const port = /^\d+$/.test(text) ? Number(text) : 0
  if (port < 1 || port > 65535) throw new UsageError(`"${printable(text)}" is not a port from 1 to 65535.`)
  return port
}

export function parseMount(text: string): string {
  if (text === "/") return text
  const segments = prefixOf(text).replace(/^\//, "").split("/")
  if (segments.every((segment) => /^[\w.~@+-]+$/.test(segment) && !/^\.\.?$/.test(segment))) {
    return `/${segments.join("/")}`
  }
  throw new UsageError(`"${printable(text)}" is not a path like /name. Use ASCII letters, digits and . _ ~ @ + -`)
}
