import { type AuthorizationServerMetadata, type FetchLike, refreshAuthorization } from "@modelcontextprotocol/client"
import { type Credential, type CredentialStore, credentialFrom, credentialStore } from "./credential.ts"
import { mayCarryCredential } from "./endpoint.ts"
import { httpFetch, oauthFetch } from "./http.ts"

/** Sends the endpoint's stored token, if any. It is read for each request, so `login` and `logout` act at once. */
export function fetchWithCredential(endpoint: URL): FetchLike {
  if (!mayCarryCredential(endpoint)) return httpFetch
  const store = credentialStore(endpoint)
  let refreshing: Promise<void> | undefined

  return async (url, init) => {
    const token = store.read()?.token
    const response = await fetchWithToken(token)(url, init)
    if (response.status !== 401) return response
    const stored = store.read()
    if (stored && stored.token === token) {
      refreshing ??= refresh(store, stored).finally(() => {
        refreshing = undefined
      })
      await refreshing
    }
    // A 401 means that nothing was carried out, so even a tool call may go again.
    const newToken = store.read()?.token
    return newToken && newToken !== token ? fetchWithToken(newToken)(url, init) : response
  }
}

export function fetchWithToken(token: string | undefined): FetchLike {
  if (!token) return httpFetch
  return async (url, init) => {
    const headers = new Headers(init?.headers)
    headers.set("authorization", `Bearer ${token}`)
    const response = await httpFetch(url, { ...init, headers })
    if (response.ok || !response.body) return response
    // Refusals are quoted to the client, and some servers repeat the token in them.
    const text = (await response.text()).replaceAll(token, "[token]")
    return new Response(text, { status: response.status, headers: response.headers })
  }
}

async function refresh(store: CredentialStore, { token, scope, refresh: grant }: Credential): Promise<void> {
  if (!grant) return
  const renewed = await refreshAuthorization(grant.tokenUrl, {
    metadata: { token_endpoint: grant.tokenUrl } as AuthorizationServerMetadata,
    clientInformation: grant.client,
    refreshToken: grant.token,
    resource: grant.resource,
    fetchFn: oauthFetch,
  }).then(
    (tokens) => credentialFrom(tokens, grant, scope),
    // The 401 stands, and its advice to sign in again is the remedy whatever failed here.
    () => undefined,
  )
  // A login or logout in the meantime wins.
  if (renewed && store.read()?.token === token) store.write(renewed)
}
