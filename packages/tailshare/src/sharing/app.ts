import { connect } from "node:net"
import { VITE_HOSTS } from "../agent/vite.ts"
import { isBelow, prefixOf } from "../tailscale/mapping.ts"
import { exchange, loopbackListener } from "./sockets.ts"

/** A local server, as Tailscale's proxy will find it. */
export interface App {
  /** What to give `tailscale serve`. */
  target: string
  /** False if the server did not answer, so that `target` is a guess. */
  hasAnswered: boolean
  isListening: boolean
  /** Why the link will not work yet, and the fix. */
  warning?: string
}

interface Reply {
  /** NaN if the reply is not HTTP. */
  status: number
  text: string
}

type Get = (path: string, host: string) => Promise<Reply | undefined>

const REFUSALS = [400, 403, 421]

export async function probeApp(port: number, tailnetName: string, mount: string): Promise<App> {
  // `localhost` reaches both address families, and Tailscale mangles `[::1]`.
  const guess = { target: `http://localhost:${port}`, hasAnswered: false, isListening: true }
  const address = await loopbackListener(port)
  if (!address) {
    const warning = `Nothing listens on port ${port}. Start the server on localhost:${port}, and the link will work.`
    return { ...guess, isListening: false, warning }
  }
  const plain = await getter(address, port, false)("/", tailnetName)
  if (!plain) return guess
  // A TLS server drops a plain request, or answers 400.
  const secure = !plain.status || plain.status === 400 ? await getter(address, port, true)("/", tailnetName) : undefined
  const isSecure = Boolean(secure?.status)
  const reply = secure?.status ? secure : plain
  if (!reply.status) return { ...guess, warning: `The server on port ${port} does not speak HTTP. Check the port.` }

  const get = getter(address, port, isSecure)
  const localName = `localhost:${port}`
  const local = REFUSALS.includes(reply.status) ? await get("/", localName) : reply
  const base =
    local && (await livesUnder(prefixOf(mount), local, (path) => get(path, localName))) ? prefixOf(mount) : ""
  return {
    target: `${isSecure ? "https+insecure" : "http"}://${localName}${base}`,
    hasAnswered: true,
    isListening: true,
    warning: local && local.status !== reply.status ? adviceOnRefusal(reply, tailnetName) : undefined,
  }
}

/** Tailscale strips the mount. An app that has it as its base path needs it put back, or it redirects for ever. */
async function livesUnder(
  prefix: string,
  root: Reply,
  get: (path: string) => Promise<Reply | undefined>,
): Promise<boolean> {
  if (!prefix) return false
  if (root.status === 404) return ((await get(`${prefix}/`))?.status ?? 404) < 400
  const location = /^location: *(?:https?:\/\/[^/\s]+)?(\S+)/im.exec(root.text)?.[1]
  return root.status >= 300 && location !== undefined && isBelow(prefix, location)
}

function adviceOnRefusal({ status, text }: Reply, name: string): string {
  const fix = text.includes("Blocked request")
    ? `Restart Vite with ${VITE_HOSTS}=${name}, or add the name to server.allowedHosts.`
    : "Add that name to its allowed hosts (webpack: allowedHosts, Django: ALLOWED_HOSTS, Rails: config.hosts)."
  return `The server refuses requests for ${name} (HTTP ${status}). ${fix}`
}

// A bare socket, because loading node:http takes longer than the rest of the command.
function getter(address: string, port: number, isSecure: boolean): Get {
  return async (path, host) => {
    // Development certificates are self-signed, and Tailscale is told to accept them too.
    const socket = isSecure
      ? process.getBuiltinModule("node:tls").connect({ host: address, port, rejectUnauthorized: false })
      : connect({ host: address, port })
    const request = `GET ${path} HTTP/1.1\r\nHost: ${host}\r\nAccept: text/html,*/*\r\nConnection: close\r\n\r\n`
    const isEnough = (reply: string): boolean => reply.includes("\r\n\r\n") && !REFUSALS.includes(statusOf(reply))
    const text = await exchange(socket, request, isEnough)
    return text === undefined ? undefined : { status: statusOf(text), text }
  }
}

function statusOf(reply: string): number {
  return Number(/^HTTP\/1\.[01] (\d{3})/.exec(reply)?.[1])
}
