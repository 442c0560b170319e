import { InsufficientScopeError, type JSONRPCMessage, SdkHttpError } from "@modelcontextprotocol/client"
import { isRecord, messageOf, parseRecord, UserError } from "@opencode-kit/core"
import { BEEPER_URL, COMMAND_NAME, mayCarryCredential, shellArguments } from "./endpoint.ts"
import { UnreachableError } from "./http.ts"
import { isRepeatable, type RpcError } from "./messages.ts"

export interface Target {
  endpoint: URL
  isReadOnly: boolean
}

const BRIDGE_ERROR_CODE = -32000
const MAX_QUOTED_CHARACTERS = 300

/** Why a message got no answer. `status` is the HTTP status of a refusal; `isCut` marks a broken exchange. */
export class Failure extends UserError {
  constructor(
    message: string,
    readonly details: { status?: number; isCut?: boolean; serverError?: RpcError } = {},
  ) {
    super(message)
  }
}

export function rpcErrorFrom(error: unknown): RpcError {
  const serverError = error instanceof Failure ? error.details.serverError : undefined
  return serverError ?? { code: BRIDGE_ERROR_CODE, message: messageOf(error) }
}

/** The reader is on another machine, and often a model: each text says where to act and whether a retry is safe. */
export function explain(error: unknown, message: JSONRPCMessage, target: Target): Failure {
  if (error instanceof UserError) return new Failure(error.message)
  const server = describeServer(target)
  if (error instanceof UnreachableError) {
    const remedy =
      target.endpoint.href === BEEPER_URL ? "Open it there and turn on its API" : "Start it, or check --url"
    return new Failure(`Cannot reach ${server} (${error.message}), so nothing was sent. ${remedy}.`)
  }
  if (error instanceof InsufficientScopeError) return refusal(403, error.errorDescription ?? "", target)
  if (error instanceof SdkHttpError && error.status < 500) {
    return refusal(error.status, error.status < 400 ? error.message : String(error.data.text ?? ""), target)
  }
  const cause = error instanceof SdkHttpError ? `HTTP ${error.status}: ${error.data.text}` : messageOf(error)
  const advice = isRepeatable(message)
    ? "Try again."
    : "The request may have been carried out and was not sent again: check before repeating it."
  return new Failure(`No answer from ${server} (${quote(cause)}). ${advice}`, {
    isCut: !(error instanceof SilenceError),
  })
}

/** The server said nothing for too long. Unlike a cut, it is not worth a second try. */
export class SilenceError extends Error {}

function refusal(status: number, body: string, target: Target): Failure {
  const parsed = parseRecord(body) ?? {}
  const error = isRecord(parsed.error) ? parsed.error : parsed
  const reason = quote(typeof error.message === "string" ? error.message : body)
  const text = `The request was refused by ${describeServer(target)} (HTTP ${status}${reason && `: ${reason}`}).`
  if (status === 401 || status === 403) return new Failure(`${text} ${signInAdvice(status, target)}`, { status })
  const isRpcError = Number.isInteger(error.code) && typeof error.message === "string"
  const advice = status === 404 || status === 405 ? " Check that --url names its Streamable HTTP endpoint." : ""
  return new Failure(text + advice, { status, serverError: isRpcError ? (error as RpcError) : undefined })
}

function signInAdvice(status: number, { endpoint, isReadOnly }: Target): string {
  if (!mayCarryCredential(endpoint)) return "No token is sent over plain HTTP beyond loopback: use an https:// --url."
  const login = [COMMAND_NAME, "login", ...shellArguments(endpoint, isReadOnly)].join(" ")
  const cause = status === 401 ? "The token is missing or has expired" : "The token may lack the scope for this"
  return `${cause}: run \`${login}\` on ${machine()}.`
}

function describeServer({ endpoint }: Target): string {
  const name = endpoint.href === BEEPER_URL ? "Beeper Desktop" : `the MCP server at ${endpoint.href}`
  return endpoint.protocol === "http:" && mayCarryCredential(endpoint) ? `${name} on ${machine()}` : name
}

const machine = (): string => process.getBuiltinModule("node:os").hostname()
const quote = (text: string): string => text.slice(0, MAX_QUOTED_CHARACTERS).replace(/\s+/g, " ").trim()
