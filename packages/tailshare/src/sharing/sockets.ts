import { connect, createServer, type Socket } from "node:net"
import { hasCode } from "@opencode-kit/core"

const PATIENCE_MS = 1500
const MAX_REPLY_BYTES = 4096

/** The loopback address on which a server listens, if one does. */
export async function loopbackListener(port: number): Promise<string | undefined> {
  // A slow server is still there: only a clear refusal counts as absence.
  for (const host of ["127.0.0.1", "::1"]) if ((await knock(host, port)) !== "refused") return host
  return undefined
}

export function knock(host: string, port: number): Promise<"open" | "refused" | "silent"> {
  const socket = connect({ host, port, timeout: PATIENCE_MS })
  return new Promise<"open" | "refused" | "silent">((resolve) => {
    socket.on("connect", () => resolve("open")).on("timeout", () => resolve("silent"))
    socket.on("error", (error) => resolve(hasCode(error, "EMFILE", "ENFILE", "ECONNRESET") ? "silent" : "refused"))
  }).finally(() => socket.destroy())
}

/** Whether a program listens there, on that address or on all of them. */
export function isTaken(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy())
    server.on("error", (error) => resolve(hasCode(error, "EADDRINUSE")))
    server.listen({ host, port, exclusive: true }, () => server.close(() => resolve(false)))
  })
}

/** Sends `request`, and gives the reply up to where it `isEnough`. Undefined if the server is too slow to start one. */
export function exchange(
  socket: Socket,
  request: string,
  isEnough: (reply: string) => boolean,
): Promise<string | undefined> {
  let reply = ""
  let timer: NodeJS.Timeout | undefined
  return new Promise<string | undefined>((resolve) => {
    const end = (): void => resolve(reply)
    timer = setTimeout(() => resolve(reply || undefined), PATIENCE_MS)
    socket.on("error", end).on("close", end)
    socket.on("data", (chunk: Buffer) => {
      reply += chunk.toString("latin1")
      if (reply.length > MAX_REPLY_BYTES || isEnough(reply)) end()
    })
    socket.write(request)
  }).finally(() => {
    clearTimeout(timer)
    socket.destroy()
  })
}
