import {
  checkResourceAllowed,
  discoverOAuthServerInfo,
  exchangeAuthorization,
  extractWWWAuthenticateParams,
  registerClient,
  startAuthorization,
} from "@modelcontextprotocol/client"
import { printable } from "@opencode-kit/core"
import { listenForCallback } from "./callback.ts"
import { type Credential, credentialFrom } from "./credential.ts"
import { COMMAND_NAME, mayCarryCredential } from "./endpoint.ts"
import type { Target } from "./failure.ts"
import { oauthFetch as fetchFn } from "./http.ts"
import { ownRequest } from "./messages.ts"

/** OAuth with dynamic registration and PKCE. `show` gets the page on which the user approves. */
export async function authorize({ endpoint, isReadOnly }: Target, show: (page: URL) => void): Promise<Credential> {
  const challenge = await challengeOf(endpoint)
  const server = await discoverOAuthServerInfo(endpoint, {
    resourceMetadataUrl: challenge.resourceMetadataUrl,
    fetchFn,
  })
  const { authorizationServerUrl: issuer, authorizationServerMetadata: metadata, resourceMetadata } = server
  if (!metadata) throw new Error("The server offers no OAuth")
  const resource = resourceMetadata?.resource
  if (resource && !checkResourceAllowed({ requestedResource: endpoint, configuredResource: resource })) {
    throw new Error(`The server's OAuth settings are for ${resource}`)
  }
  const insecure = [metadata.authorization_endpoint, metadata.token_endpoint].find(
    (url) => !/^https?:/.test(url) || !mayCarryCredential(new URL(url)),
  )
  if (insecure) throw new Error(`${printable(insecure)} is neither HTTPS nor on loopback`)

  // An authorization server may list scopes for many services, so only Beeper's two are taken from it.
  const offered =
    resourceMetadata?.scopes_supported ?? metadata.scopes_supported?.filter((name) => ["read", "write"].includes(name))
  const scope = isReadOnly ? "read" : offered?.join(" ") || challenge.scope
  const grantTypes = metadata.grant_types_supported?.filter((type) => type === "refresh_token") ?? []

  const callback = await listenForCallback()
  try {
    const clientMetadata = {
      client_name: COMMAND_NAME,
      application_type: "native",
      redirect_uris: [callback.url],
      grant_types: ["authorization_code", ...grantTypes],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    }
    const clientInformation = await registerClient(issuer, { metadata, clientMetadata, scope, fetchFn })
    const flow = { metadata, clientInformation, resource, fetchFn }
    const { authorizationUrl, codeVerifier } = await startAuthorization(issuer, {
      ...flow,
      scope,
      redirectUrl: callback.url,
      state: callback.state,
    })
    show(authorizationUrl)
    const approval = await callback.approval()
    const tokens = await exchangeAuthorization(issuer, {
      ...flow,
      ...approval,
      codeVerifier,
      redirectUri: callback.url,
    })
    return credentialFrom(tokens, { tokenUrl: metadata.token_endpoint, resource, client: clientInformation }, scope)
  } finally {
    callback.close()
  }
}

/** A refusal may say where the server's OAuth settings are. */
async function challengeOf(endpoint: URL): Promise<{ resourceMetadataUrl?: URL; scope?: string }> {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" }
  const response = await fetchFn(endpoint, { method: "POST", headers, body: JSON.stringify(ownRequest("ping")) })
  await response.body?.cancel()
  return extractWWWAuthenticateParams(response)
}
