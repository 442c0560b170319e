import { UsageError } from "@opencode-kit/core"
import { COMMAND_NAME, parseEndpoint, shellArguments } from "./endpoint.ts"

export interface SshOptions {
  url?: string
  isReadOnly?: boolean
  /** Shell text that starts the bridge on the host. */
  remoteCommand?: string
}

/** A command run by ssh gets a bare PATH, which lacks the bridge's folder and, on macOS, Node's. */
const REMOTE_COMMAND = `env PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin" ${COMMAND_NAME}`

// No prompt can be answered, a sleeping host should be noticed, and a host's own RemoteCommand would be an error.
const SSH_SETTINGS = ["BatchMode=yes", "ConnectTimeout=10", "ServerAliveInterval=15", "RemoteCommand=none"]

/** ssh hands the user and host to a shell in ProxyCommand and Match, so they hold nothing that a shell would read. */
const DESTINATION = /^(ssh:\/\/)?(\w[\w.+@-]*@)?([\w:][\w.:%-]*|\[[\da-f:.]+\](:\d+)?)$/i

/** The command line with which an MCP client starts the bridge on `host`. */
export function sshCommand(host: string, { url, isReadOnly = false, remoteCommand }: SshOptions = {}): string[] {
  if (!DESTINATION.test(host) || host.includes("@-")) {
    throw new UsageError(
      `${JSON.stringify(host)} is not an SSH host. Give an alias, user@host or ssh://user@host:port.`,
    )
  }
  if (/^[^:]+:\d+$/.test(host)) throw new UsageError(`To name a port, write ssh://${host}.`)
  const remote = [remoteCommand || REMOTE_COMMAND, ...shellArguments(parseEndpoint(url), isReadOnly)].join(" ")
  return ["ssh", "-T", ...SSH_SETTINGS.flatMap((setting) => ["-o", setting]), "--", host, remote]
}
