import { rmSync } from "node:fs"
import { join } from "node:path"
import type { OAuthTokens } from "@modelcontextprotocol/client"
import { FileError, isRecord, readJsonc, sha256, userFolders, writeAtomically } from "@opencode-kit/core"
import * as v from "valibot"

const VERSION = 1

/** Anything else would be refused as a header value, by an error that quotes it. */
export const TOKEN_PATTERN = /^[\x21-\x7e]+$/

const Credential = v.object({
  token: v.pipe(v.string(), v.regex(TOKEN_PATTERN)),
  scope: v.optional(v.string()),
  expiresAt: v.optional(v.string()),
  refresh: v.optional(
    v.object({
      token: v.string(),
      tokenUrl: v.string(),
      resource: v.optional(v.string()),
      client: v.object({
        client_id: v.string(),
        client_secret: v.optional(v.string()),
        token_endpoint_auth_method: v.optional(v.string()),
      }),
    }),
  ),
})
export type Credential = v.InferOutput<typeof Credential>
export type Grant = Omit<NonNullable<Credential["refresh"]>, "token">

export interface CredentialStore {
  file: string
  read(): Credential | undefined
  write(credential: Credential): void
  remove(): void
}

/** A file per endpoint, so that signing in to one server never rewrites another's token. */
export function credentialStore(endpoint: URL): CredentialStore {
  const file = join(userFolders().config, "credentials", `mcp-${sha256(endpoint.href).slice(0, 16)}.json`)

  function read(): Credential | undefined {
    const stored = readJsonc(file)
    if (stored === undefined) return undefined
    if (isRecord(stored) && Number(stored.version) > VERSION) {
      throw new FileError({ file, message: "A newer bridge wrote this credential", remedy: "Update the bridge." })
    }
    // Validation issues are left unsaid: they quote the values.
    if (isRecord(stored) && stored.version === VERSION && stored.endpoint === endpoint.href) {
      if (v.is(Credential, stored)) return stored
    }
    const message = `This is not a credential for ${endpoint.href}`
    throw new FileError({ file, message, remedy: "Delete the file and sign in again." })
  }

  function write(credential: Credential): void {
    // Throws rather than replace a file that cannot be read.
    read()
    const stored = { version: VERSION, endpoint: endpoint.href, ...credential }
    writeAtomically(file, `${JSON.stringify(stored, null, 2)}\n`, 0o600)
  }

  return { file, read, write, remove: () => rmSync(file, { force: true }) }
}

export function credentialFrom(tokens: OAuthTokens, grant: Grant, requestedScope: string | undefined): Credential {
  const { access_token: token, expires_in: lifetime, refresh_token: refreshToken } = tokens
  if (!TOKEN_PATTERN.test(token)) throw new Error("The server's token cannot be sent in a header")
  return {
    token,
    scope: tokens.scope ?? requestedScope,
    expiresAt: lifetime ? new Date(Date.now() + lifetime * 1000).toISOString() : undefined,
    refresh: refreshToken ? { ...grant, token: refreshToken } : undefined,
  }
}
