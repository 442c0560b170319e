import { createHash } from "node:crypto"

/** The stand-in's OAuth side: dynamic registration, a public client and PKCE, all checked. */
export function oauthRoutes(server) {
  const clients = new Map()
  const codes = new Map()
  const refreshTokens = new Set()
  const state = { approves: true, scopes: [], refreshes: 0, overrides: {}, handle, challenge }
  const origin = () => new URL(server.url).origin
  // Away from its usual path when a header names it, so that a client must follow the header.
  const resourcePath = () => (server.wwwAuthenticate ? "/resource" : "/.well-known/oauth-protected-resource")

  function challenge() {
    const pointer = server.resourceMetadata ? `resource_metadata="${origin()}${resourcePath()}"` : 'realm="chats"'
    return server.wwwAuthenticate ? { "www-authenticate": `Bearer ${pointer}` } : {}
  }

  function issue(scope) {
    const [access_token, refresh_token] = [`access-${crypto.randomUUID()}`, `refresh-${crypto.randomUUID()}`]
    server.tokens.add(access_token)
    refreshTokens.add(refresh_token)
    const optional = { ...(server.expiresIn && { expires_in: 3600 }), ...(server.refreshTokens && { refresh_token }) }
    return { access_token, token_type: "Bearer", scope, ...optional }
  }

  function handle(request, body, response) {
    const { pathname, searchParams: query } = new URL(request.url, origin())
    const json = (value, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value))

    if (pathname === resourcePath() && server.resourceMetadata) {
      return json({ resource: server.url, authorization_servers: [origin()] })
    }
    if (pathname === "/.well-known/oauth-authorization-server") {
      return json({
        issuer: origin(),
        registration_endpoint: `${origin()}/oauth/register`,
        authorization_endpoint: `${origin()}/oauth/authorize`,
        token_endpoint: `${origin()}/oauth/token`,
        scopes_supported: ["read", "write"],
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        grant_types_supported: ["authorization_code", ...(server.refreshTokens ? ["refresh_token"] : [])],
        token_endpoint_auth_methods_supported: ["none"],
        ...state.overrides,
      })
    }
    if (pathname === "/oauth/register") {
      const client = { ...JSON.parse(body), client_id: crypto.randomUUID() }
      if (client.grant_types.includes("refresh_token") !== server.refreshTokens) return json({ error: "grants" }, 400)
      clients.set(client.client_id, client)
      return json(client, 201)
    }
    if (pathname === "/oauth/authorize") {
      const redirect = query.get("redirect_uri")
      if (!clients.get(query.get("client_id"))?.redirect_uris.includes(redirect)) return json({}, 400)
      const code = crypto.randomUUID()
      codes.set(code, query)
      state.scopes.push(query.get("scope"))
      const outcome = state.approves ? `code=${code}` : "error=access_denied"
      return response.writeHead(302, { location: `${redirect}?${outcome}&state=${query.get("state")}` }).end()
    }
    if (pathname !== "/oauth/token") return json({ message: "Not found", code: "not_found" }, 404)

    const form = new URLSearchParams(body)
    if (refreshTokens.delete(form.get("refresh_token"))) {
      state.refreshes++
      return json(issue(undefined))
    }
    const asked = codes.get(form.get("code"))
    const proof = createHash("sha256")
      .update(`${form.get("code_verifier")}`)
      .digest("base64url")
    const isProven = asked?.get("code_challenge") === proof && asked.get("redirect_uri") === form.get("redirect_uri")
    const namesResource = form.get("resource") === (server.resourceMetadata ? server.url : null)
    return isProven && namesResource ? json(issue(asked.get("scope"))) : json({ error: "invalid_grant" }, 400)
  }

  return Object.assign(state, { revokeRefreshTokens: () => refreshTokens.clear() })
}
