import { messageOf, printable, UserError } from "@opencode-kit/core"
import { fetchWithToken } from "./bearer.ts"
import { type Credential, credentialStore, TOKEN_PATTERN } from "./credential.ts"
import { mayCarryCredential } from "./endpoint.ts"
import { explain, type Target } from "./failure.ts"
import { UnreachableError } from "./http.ts"
import { readLines } from "./lines.ts"
import { ownRequest } from "./messages.ts"
import { authorize } from "./oauth.ts"
import { probe } from "./probe.ts"

const MAX_TOKEN_BYTES = 16 * 1024

export async function login(target: Target, isTokenOnStdin: boolean): Promise<void> {
  const { endpoint, isReadOnly } = target
  if (!mayCarryCredential(endpoint)) {
    throw new UserError(
      "No token is sent over plain HTTP beyond loopback. Use https://, or run the bridge on that host.",
    )
  }
  const store = credentialStore(endpoint)
  // A file that must not be replaced should stop the sign-in before anyone approves it.
  store.read()
  const credential = await (isTokenOnStdin ? pastedCredential(target) : approvedCredential(target))
  store.write(credential)
  console.log(`Signed in to ${endpoint.href}.`)
  if (isReadOnly && credential.scope !== "read") {
    console.error("This token may be able to write. Only bridging with --read-only holds it back.")
  }
}

async function approvedCredential(target: Target): Promise<Credential> {
  try {
    return await authorize(target, showPage)
  } catch (error) {
    if (error instanceof UnreachableError) throw explain(error, ownRequest("ping"), target)
    const cause = printable(messageOf(error).replace(/\s+/g, " ").replace(/\.$/, ""))
    throw new UserError(`Sign-in failed. ${cause}. Try again, or give a token with --token-stdin.`, { cause: error })
  }
}

function showPage({ href }: URL): void {
  console.error(`Approve the sign-in in a browser on this machine:\n${href}`)
  if (!process.stderr.isTTY || process.env.SSH_CONNECTION) return
  const openers: Record<string, string[]> = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] }
  const [command = "xdg-open", ...args] = openers[process.platform] ?? []
  const { spawn } = process.getBuiltinModule("node:child_process")
  spawn(command, [...args, href], { stdio: "ignore", detached: true })
    .on("error", () => console.error("Open that address yourself: no browser could be started."))
    .unref()
}

async function pastedCredential(target: Target): Promise<Credential> {
  const text = await (process.stdin.isTTY ? askUnseen("Token (not shown): ") : readPiped())
  const token = text.trim().replace(/^Bearer\s+/i, "")
  if (!TOKEN_PATTERN.test(token)) {
    throw new UserError("Standard input must hold one token: a single word of ASCII, as UTF-8. Nothing was stored.")
  }
  const failure = await probe(target, fetchWithToken(token))
  if (failure?.details.status === 401) throw new UserError("The server refused this token. Nothing was stored.")
  if (failure) console.error(`The token could not be checked. ${printable(failure.message)}`)
  return { token }
}

async function readPiped(): Promise<string> {
  let text = ""
  for await (const line of readLines(process.stdin, MAX_TOKEN_BYTES)) {
    text += `${line}\n`
    if (line === undefined || text.length > MAX_TOKEN_BYTES) {
      throw new UserError(`Standard input is over ${MAX_TOKEN_BYTES / 1024} KiB, too long for a token.`)
    }
  }
  return text
}

function askUnseen(prompt: string): Promise<string> {
  // With no output, the line editor echoes nothing.
  const editor = process.getBuiltinModule("node:readline").createInterface({ input: process.stdin, terminal: true })
  process.stderr.write(prompt)
  return new Promise<string>((resolve) => editor.once("line", resolve).once("close", () => resolve(""))).finally(() => {
    editor.close()
    process.stderr.write("\n")
  })
}
