import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type FetchLike,
  LATEST_PROTOCOL_VERSION,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/client"
import { version } from "../package.json"
import { COMMAND_NAME } from "./endpoint.ts"
import { Failure, type Target } from "./failure.ts"
import { Link, type Session } from "./link.ts"
import { ownRequest } from "./messages.ts"
import { sessionFrom } from "./sessions.ts"

const TIMEOUT_SECONDS = 10
const clientInfo = { name: COMMAND_NAME, version }

/** Greets the server as a client would. Resolves to what went wrong, if anything. */
export async function probe(target: Target, fetch: FetchLike): Promise<Failure | undefined> {
  const link = new Link({ ...target, fetch, timeoutSeconds: TIMEOUT_SECONDS })
  let session: Session = {}
  async function greet(method: string, params: Record<string, unknown>): Promise<Failure | undefined> {
    try {
      const answer = await link.request(ownRequest(method, params), {})
      const { response } = answer
      session = sessionFrom(answer)
      return "error" in response ? new Failure(response.error.message, { serverError: response.error }) : undefined
    } catch (error) {
      if (error instanceof Failure) return error
      throw error
    }
  }

  const failure = await greet("initialize", { protocolVersion: LATEST_PROTOCOL_VERSION, capabilities: {}, clientInfo })
  const _meta = {
    [PROTOCOL_VERSION_META_KEY]: "2026-07-28",
    [CLIENT_CAPABILITIES_META_KEY]: {},
    [CLIENT_INFO_META_KEY]: clientInfo,
  }
  const isSessionlessOnly = failure?.details.serverError && !(await greet("server/discover", { _meta }))
  await link.close(session)
  return isSessionlessOnly ? undefined : failure
}
