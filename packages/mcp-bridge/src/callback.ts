import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"

export interface Callback {
  url: string
  state: string
  /** Waits for the browser to come back. */
  approval(): Promise<{ authorizationCode: string; iss?: string }>
  close(): void
}

const WAIT_MINUTES = 5

/** The loopback address to which the browser returns after an OAuth approval. */
export async function listenForCallback(): Promise<Callback> {
  const state = crypto.randomUUID()
  const server = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.split("?").slice(1).join("?"))
    // Any page in the browser can call this port; only the real reply knows the state.
    const isOurs = query.get("state") === state
    response.writeHead(isOurs ? 200 : 400, { "content-type": "text/plain", connection: "close" })
    response.end(isOurs ? "You can close this page. The terminal has the result.\n" : "Not this sign-in.\n")
    if (isOurs) response.once("close", () => server.emit("reply", query))
  })
  await once(server.listen(0, "127.0.0.1"), "listening")

  async function approval(): ReturnType<Callback["approval"]> {
    const signal = AbortSignal.timeout(WAIT_MINUTES * 60_000)
    const [query] = (await once(server, "reply", { signal }).catch(() => {
      throw new Error(`Nobody approved within ${WAIT_MINUTES} minutes`)
    })) as [URLSearchParams]
    const authorizationCode = query.get("code")
    if (authorizationCode) return { authorizationCode, iss: query.get("iss") ?? undefined }
    throw new Error(`The server answered "${query.get("error_description") ?? query.get("error")}"`)
  }

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`
  return { url, state, approval, close: () => server.close().closeAllConnections() }
}
