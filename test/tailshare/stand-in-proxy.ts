// The daemon's half of the stand-in: one loopback listener for every served port, told apart by the Host header.
// It leaves out TLS, and works on bytes, so that WebSockets pass as any other request does.
import { connect, createServer } from "node:net"
import { connect as connectTls } from "node:tls"

export async function startProxy(readConfig) {
  const server = createServer((client) => {
    let received = ""
    client.on("error", () => client.destroy())
    client.on("data", function collect(chunk) {
      received += chunk.toString("latin1")
      if (!received.includes("\r\n\r\n")) return
      client.off("data", collect)
      forward(client, received, readConfig())
    })
  })
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
  server.unref()
  return (server.address() as any).port
}

function forward(client, received, config) {
  const answer = (status, body = "") =>
    client.end(`HTTP/1.1 ${status} -\r\nContent-Length: ${body.length}\r\nConnection: close\r\n\r\n${body}`)
  const [, method, path, rest] = /^(\S+) (\S+) (.*)$/s.exec(received)
  const host = /^host: (.*)$/im.exec(rest)[1]
  const scheme = /^x-stand-in-scheme: (.*)$/im.exec(rest)[1]
  const [name, port = scheme === "https" ? 443 : 80] = host.split(":")
  const section = [config, ...Object.values(config.Foreground ?? {})].find(({ TCP }) => TCP?.[port])
  if (!section?.TCP[port][scheme.toUpperCase()]) return client.destroy()

  const [prefix, handler] =
    Object.entries<any>(section.Web[`${name}:${port}`]?.Handlers ?? {})
      .map(([mount, found]) => [mount.replace(/\/$/, ""), found])
      .filter(([mount]) => `${path.split("?")[0]}/`.startsWith(`${mount}/`))
      .sort(([one], [other]) => other.length - one.length)[0] ?? []
  if (!handler) return answer(404)
  if (handler.Text) return answer(200, handler.Text)
  if (!URL.canParse(handler.Proxy)) return answer(500, "unknown proxy destination")

  const target = new URL(handler.Proxy)
  const stripped = target.pathname.replace(/\/$/, "") + path.slice(prefix.length).replace(/^\/?/, "/")
  const added = [`X-Forwarded-Host: ${host}`, "Tailscale-User-Login: user@example.org"]
  if (scheme === "https") added.push("X-Forwarded-Proto: https")
  // One request for each connection, since only the first is rewritten.
  const headers = rest.replace(/^connection: keep-alive\r\n/im, "")
  if (!/^connection:/im.test(headers)) added.push("Connection: close")
  const request = `${method} ${stripped} ${headers.replace("\r\n", `\r\n${added.join("\r\n")}\r\n`)}`

  // Go tries each address of a name in turn.
  const dial = ([address, ...others]) => {
    if (!address) return answer(502)
    const options = { host: address, port: Number(target.port), rejectUnauthorized: false }
    const backend = (target.protocol === "https+insecure:" ? connectTls : connect)(options, () => {
      backend.removeAllListeners("error").on("error", () => client.destroy())
      backend.write(request, "latin1")
      client.pipe(backend).pipe(client)
    })
    backend.on("error", () => dial(others))
  }
  dial(target.hostname === "localhost" ? ["127.0.0.1", "::1"] : [target.hostname])
}
