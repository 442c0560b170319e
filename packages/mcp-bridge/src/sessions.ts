import type { JSONRPCNotification, JSONRPCRequest, JSONRPCResponse } from "@modelcontextprotocol/client"
import { Failure } from "./failure.ts"
import type { Answer, Link, Session } from "./link.ts"
import { ownRequest } from "./messages.ts"

const INITIALIZED: JSONRPCNotification = { jsonrpc: "2.0", method: "notifications/initialized" }
const MAX_RENEWALS_PER_REQUEST = 3

/** The session of revisions up to 2025-11-25, started again whenever the server has forgotten it. */
export class Sessions {
  current: Session = {}
  private handshake: JSONRPCRequest | undefined
  /** What the client has asked the session to remember, for the next one. */
  private readonly settings = new Map<string, JSONRPCRequest>()
  /** A client may write its handshake and its first requests without waiting; the server needs them in order. */
  private opening: Promise<unknown> = Promise.resolve()
  private readonly renewals = new WeakMap<Session, Promise<boolean>>()

  constructor(private readonly link: Link) {}

  initialize(request: JSONRPCRequest): Promise<JSONRPCResponse> {
    return this.inOrder(async () => {
      const answer = await this.link.request(request, {})
      if ("result" in answer.response) {
        this.handshake = request
        this.current = sessionFrom(answer)
      }
      return answer.response
    })
  }

  async notify(notification: JSONRPCNotification): Promise<void> {
    const post = (session: Session): Promise<void> => this.link.post(notification, session)
    // A new session is sent this one anyway, so it needs no second try.
    await (notification.method === INITIALIZED.method ? this.inOrder(() => post(this.current)) : this.run(post))
  }

  /** Runs `work` in the session, and again in a new one if the server turned it away for having lost the old. */
  async run<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    await this.opening
    for (let renewals = 0; ; renewals++) {
      const session = this.current
      try {
        return await work(session)
      } catch (error) {
        if (!isTurnedAway(error) || renewals === MAX_RENEWALS_PER_REQUEST || !(await this.renew(session))) throw error
      }
    }
  }

  /** Notes a request that succeeded, if its effect lasts as long as the session. */
  remember(request: JSONRPCRequest): void {
    const { method, params } = request
    if (method === "logging/setLevel") this.settings.set(method, request)
    if (method === "resources/subscribe") this.settings.set(`uri ${params?.uri}`, request)
    if (method === "resources/unsubscribe") this.settings.delete(`uri ${params?.uri}`)
  }

  private inOrder<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = this.opening.then(step)
    this.opening = Promise.allSettled([result])
    return result
  }

  /** Whether `session` was lost and has a successor. Everyone who asks at once shares one handshake. */
  private renew(session: Session): Promise<boolean> {
    if (session !== this.current) return Promise.resolve(true)
    const renewal = this.renewals.get(session) ?? this.replace(session).finally(() => this.renewals.delete(session))
    this.renewals.set(session, renewal)
    return renewal
  }

  private async replace(old: Session): Promise<boolean> {
    if (!this.handshake || !(await this.isLost(old))) return false
    const answer = await this.link.request(ownRequest("initialize", this.handshake.params), {})
    if ("error" in answer.response) {
      throw new Failure(`The server restarted and refused a new session: ${answer.response.error.message}`)
    }
    const session = sessionFrom(answer)
    // If the server has restarted again already, the next request finds out.
    await Promise.allSettled([this.link.post(INITIALIZED, session)])
    const settings = [...this.settings.values()].map(({ method, params }) => ownRequest(method, params))
    await Promise.allSettled(settings.map((request) => this.link.request(request, session)))
    this.current = session
    return true
  }

  /** The status alone proves nothing: a server may also answer 400 or 404 to a call that it has carried out. */
  private async isLost(session: Session): Promise<boolean> {
    try {
      await this.link.request(ownRequest("ping"), session)
      return false
    } catch (error) {
      if (isTurnedAway(error)) return true
      throw error
    }
  }
}

/** The specification says 404. Servers copied from the SDK's older examples say 400. */
function isTurnedAway(error: unknown): boolean {
  return error instanceof Failure && (error.details.status === 404 || error.details.status === 400)
}

export function sessionFrom({ response, sessionId }: Answer): Session {
  const version = "result" in response ? response.result.protocolVersion : undefined
  return { sessionId, protocolVersion: typeof version === "string" ? version : undefined }
}
