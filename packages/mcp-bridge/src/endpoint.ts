import { UsageError } from "@opencode-kit/core"

export const COMMAND_NAME = "opencode-mcp-bridge"
export const BEEPER_URL = "http://127.0.0.1:23373/v0/mcp"

/** The value of `--url`. Errors do not repeat it, since it may hold a password. */
export function parseEndpoint(text: string = BEEPER_URL): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new UsageError(`--url must be an http:// or https:// address, such as ${BEEPER_URL}.`)
  }
  if (url.username || url.password) {
    throw new UsageError(`--url must not hold a user or password. Store a token with "${COMMAND_NAME} login".`)
  }
  url.hash = ""
  return url
}

export function mayCarryCredential({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)
}

/** The bridge's arguments for a POSIX shell. The default endpoint needs none. */
export function shellArguments(endpoint: URL, isReadOnly: boolean): string[] {
  const { href } = endpoint
  const quoted = /^[\w:/.%-]+$/.test(href) ? href : `'${href.replaceAll("'", "'\\''")}'`
  return [...(href === BEEPER_URL ? [] : ["--url", quoted]), ...(isReadOnly ? ["--read-only"] : [])]
}
