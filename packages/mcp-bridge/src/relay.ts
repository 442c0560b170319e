import {
  INVALID_PARAMS,
  type JSONRPCMessage,
  type JSONRPCNotification,
  type JSONRPCRequest,
  type JSONRPCResponse,
  type RequestId,
} from "@modelcontextprotocol/client"
import { messageOf } from "@opencode-kit/core"
import { rpcErrorFrom } from "./failure.ts"
import { Link, type LinkOptions, type Session } from "./link.ts"
import { errorResponse, isRequest, isSessionless } from "./messages.ts"
import { paramHeaders } from "./param-headers.ts"
import { Sessions } from "./sessions.ts"
import { isReadOnlyTool, ToolCatalog, withReadOnlyTools } from "./tools.ts"

export interface RelayOptions extends Omit<LinkOptions, "onMessage"> {
  /** Gets the server's notifications and requests, for the client. */
  emit(message: JSONRPCMessage): void
  log(text: string): void
}

interface ClientRequest {
  id: RequestId
  controller: AbortController
  /** The session in which it was last sent. */
  session?: Session
}

const CANCELLED = "notifications/cancelled"
const NO_SESSION: Session = {}

/** Passes a client's messages to the server, and decides what the client sees of the server's. */
export class Relay {
  private readonly link: Link
  private readonly sessions: Sessions
  private readonly catalog: ToolCatalog
  private readonly clientRequests = new Set<ClientRequest>()
  /** Renumbered, since a restarted server counts from the start while the client may still owe an old answer. */
  private readonly serverRequests = new Map<unknown, { id: RequestId; session: Session }>()
  private serverRequestCount = 0

  constructor(private readonly options: RelayOptions) {
    this.link = new Link({ ...options, onMessage: (message, session) => this.fromServer(message, session) })
    this.sessions = new Sessions(this.link)
    this.catalog = new ToolCatalog(this.link)
  }

  /** Never rejects. A request resolves to its one answer, unless the client has cancelled it. */
  async fromClient(message: JSONRPCMessage): Promise<JSONRPCResponse | undefined> {
    if (isRequest(message)) return this.answer(message)
    try {
      await ("method" in message ? this.notify(message) : this.respond(message))
    } catch (error) {
      this.options.log(messageOf(error))
    }
    return undefined
  }

  close(): Promise<void> {
    return this.link.close(this.sessions.current)
  }

  private async answer(request: JSONRPCRequest): Promise<JSONRPCResponse | undefined> {
    const open: ClientRequest = { id: request.id, controller: new AbortController() }
    this.clientRequests.add(open)
    const response = await this.route(request, open).catch((error) => errorResponse(request.id, rpcErrorFrom(error)))
    if ("result" in response) this.sessions.remember(request)
    const isStillWanted = this.clientRequests.delete(open)
    return isStillWanted ? response : undefined
  }

  private route(request: JSONRPCRequest, open: ClientRequest): Promise<JSONRPCResponse> {
    if (request.method === "initialize") return this.sessions.initialize(request)
    if (isSessionless(request)) return this.forward(request, NO_SESSION, open.controller.signal)
    return this.sessions.run((session) => {
      open.session = session
      return this.forward(request, session, open.controller.signal)
    })
  }

  private async forward(request: JSONRPCRequest, session: Session, signal: AbortSignal): Promise<JSONRPCResponse> {
    const { isReadOnly } = this.options
    const { id, method, params } = request
    let headers: Record<string, string> | undefined
    if (method === "tools/call" && (isReadOnly || isSessionless(request))) {
      const lookup = this.catalog.find(request, session)
      // Where the list only supplies headers, the call itself can say what is wrong.
      const tool = await (isReadOnly ? lookup : lookup.catch(() => undefined))
      if (isReadOnly && !isReadOnlyTool(tool)) {
        const message = `The bridge runs with --read-only, and the server does not mark "${params?.name}" as read-only.`
        return errorResponse(id, { code: INVALID_PARAMS, message })
      }
      if (isSessionless(request)) headers = paramHeaders(tool?.inputSchema, params?.arguments)
    }
    // The client is about to learn of any change, and will expect its next call to follow it.
    if (method === "tools/list") this.catalog.forget()
    const { response } = await this.link.request(request, session, { signal, headers })
    return isReadOnly && method === "tools/list" ? withReadOnlyTools(response) : response
  }

  private async notify(notification: JSONRPCNotification): Promise<void> {
    // A lenient server would run it, past the read-only check and with nobody to hear the result.
    if (notification.method === "tools/call") throw new Error("Dropped a tools/call that has no id.")
    if (notification.method !== CANCELLED) return this.sessions.notify(notification)
    const open = [...this.clientRequests].find(({ id }) => id === notification.params?.requestId)
    if (!open) return
    this.clientRequests.delete(open)
    // Closing its stream is what cancels a sessionless request. A session must also be told.
    open.controller.abort()
    if (open.session) await this.link.post(notification, open.session)
  }

  private async respond(response: JSONRPCResponse): Promise<void> {
    const open = this.serverRequests.get(response.id)
    this.serverRequests.delete(response.id)
    if (open) await this.link.post({ ...response, id: open.id }, open.session)
  }

  private fromServer(message: JSONRPCRequest | JSONRPCNotification, session: Session): void {
    const { emit } = this.options
    if (message.method === "notifications/tools/list_changed") this.catalog.forget()
    if (isRequest(message)) {
      const id = ++this.serverRequestCount
      this.serverRequests.set(id, { id: message.id, session })
      emit({ ...message, id })
    } else if (message.method === CANCELLED && session.protocolVersion) {
      const [requestId] = [...this.serverRequests].findLast(([, open]) => open.id === message.params?.requestId) ?? []
      if (this.serverRequests.delete(requestId)) emit({ ...message, params: { ...message.params, requestId } })
    } else emit(message)
  }
}
