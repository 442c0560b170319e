import {
  type FetchLike,
  type JSONRPCMessage,
  type JSONRPCNotification,
  type JSONRPCRequest,
  type JSONRPCResponse,
  StreamableHTTPClientTransport,
  type StreamableHTTPClientTransportOptions,
  type StreamableHTTPReconnectionOptions,
} from "@modelcontextprotocol/client"
import { explain, Failure, SilenceError, type Target } from "./failure.ts"
import { isEventStream } from "./http.ts"
import { isRepeatable } from "./messages.ts"

/** What the server knows a client by. Empty before the handshake, and for sessionless requests. */
export interface Session {
  sessionId?: string
  protocolVersion?: string
}

export interface LinkOptions extends Target {
  fetch: FetchLike
  timeoutSeconds: number
  /** Gets whatever the server sends besides answers. */
  onMessage?(message: JSONRPCRequest | JSONRPCNotification, session: Session): void
}

export interface RequestOptions {
  signal?: AbortSignal
  headers?: Record<string, string>
}

export interface Answer {
  response: JSONRPCResponse
  sessionId: string | undefined
}

type Transport = StreamableHTTPClientTransport

/** An answer's stream is resumed quickly and briefly; the stream of the server's own messages, patiently. */
const RESUME_ANSWER = backoff(100, 3)
const RESUME_LISTENING = backoff(1000, Infinity)
/** A stream that ends by itself after its answer leaves its connection for the next request. */
const LINGER_MS = 1000
const GOODBYE_MS = 1000

/**
 * Single exchanges with the server. Each has a transport of its own, which ties every answer, error and stream to its
 * request, and keeps a late one from touching a newer session.
 */
export class Link {
  private readonly transports = new Set<Transport>()
  private listener: Transport | undefined
  private isClosed = false

  constructor(private readonly options: LinkOptions) {}

  /** Settles exactly once: with the server's answer, a Failure or the signal's reason. */
  async request(request: JSONRPCRequest, session: Session, options: RequestOptions = {}): Promise<Answer> {
    try {
      return await this.requestOnce(request, session, options)
    } catch (error) {
      if (!(error instanceof Failure && error.details.isCut && isRepeatable(request))) throw error
      return this.requestOnce(request, session, options)
    }
  }

  /** Sends a notification or a response. */
  async post(message: JSONRPCMessage, session: Session): Promise<void> {
    const transport = this.open(session, { reconnectionOptions: RESUME_LISTENING })
    const timer = setTimeout(() => this.release(transport), this.options.timeoutSeconds * 1000)
    // After this notification, the transport goes on to listen for the server's own messages.
    const willListen = "method" in message && message.method === "notifications/initialized"
    if (willListen) {
      this.release(this.listener)
      this.listener = transport
    }
    try {
      await transport.send(message)
    } catch (error) {
      throw explain(error, message, this.options)
    } finally {
      clearTimeout(timer)
      if (!willListen) this.release(transport)
    }
  }

  /** Fails whatever is still open, and tells the server that the session is over. */
  async close(session: Session): Promise<void> {
    for (const transport of this.transports) this.release(transport)
    const transport = this.open(session, {})
    this.isClosed = true
    const timer = setTimeout(() => this.release(transport), GOODBYE_MS)
    await Promise.allSettled([transport.terminateSession()])
    clearTimeout(timer)
  }

  private requestOnce(request: JSONRPCRequest, session: Session, { signal, headers }: RequestOptions): Promise<Answer> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted()
      let isStreaming = false
      let isAnswered = false
      let lastEventId: string | undefined
      const fetch: FetchLike = async (url, init) => {
        // The SDK forgets its place when a resumed stream is cut before its first event.
        if (lastEventId && init?.headers instanceof Headers) init.headers.set("last-event-id", lastEventId)
        const response = await this.options.fetch(url, init)
        isStreaming ||= response.status === 200 && isEventStream(response.headers)
        return response
      }
      const onresumptiontoken = (id: string): void => {
        lastEventId = id
      }
      const transport = this.open(session, { fetch, reconnectionOptions: RESUME_ANSWER })
      const release = (): void => this.release(transport)
      const fail = (error: unknown): void => {
        reject(explain(error, request, this.options))
        release()
      }
      const onRequestStreamEnd = (): void => (isAnswered ? release() : fail(new Error("its reply ended without one")))

      const { timeoutSeconds } = this.options
      let timer = setTimeout(() => {
        if (request.method !== "subscriptions/listen") fail(new SilenceError(`silent for ${timeoutSeconds} s`))
      }, timeoutSeconds * 1000)
      const relay = transport.onmessage
      transport.onmessage = (message) => {
        if (!isAnswered) timer.refresh()
        if ("method" in message) return relay?.(message)
        if (isAnswered || (message.id !== undefined && message.id !== request.id)) return
        isAnswered = true
        clearTimeout(timer)
        timer = setTimeout(release, LINGER_MS)
        resolve({ response: { ...message, id: request.id }, sessionId: transport.sessionId })
      }
      transport.onclose = () => {
        clearTimeout(timer)
        if (!isAnswered) reject(signal?.reason ?? explain(new SilenceError("input ended first"), request, this.options))
      }
      signal?.addEventListener("abort", release, { once: true })
      transport.send(request, { headers, onresumptiontoken, onRequestStreamEnd }).then(() => {
        if (!isStreaming) onRequestStreamEnd()
      }, fail)
    })
  }

  private open(session: Session, settings: StreamableHTTPClientTransportOptions): Transport {
    if (this.isClosed) throw new Failure("The bridge's input ended, so nothing was sent.")
    const { endpoint, fetch, onMessage } = this.options
    const transport = new StreamableHTTPClientTransport(endpoint, { fetch, ...session, ...settings })
    transport.onmessage = (message) => {
      if ("method" in message) onMessage?.(message, { ...session, sessionId: transport.sessionId })
    }
    void transport.start()
    this.transports.add(transport)
    return transport
  }

  private release(transport: Transport | undefined): void {
    if (transport && this.transports.delete(transport)) void transport.close()
  }
}

function backoff(initialReconnectionDelay: number, maxRetries: number): StreamableHTTPReconnectionOptions {
  return { initialReconnectionDelay, maxRetries, reconnectionDelayGrowFactor: 3, maxReconnectionDelay: 30_000 }
}
