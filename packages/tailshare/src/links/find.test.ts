import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { findLoopbackLinks } from "./find.ts"
import { swapLinks } from "./rewrite.ts"

const find = (text) => [...findLoopbackLinks(text)]
const urls = (text) => find(text).map(({ url }) => url)
const seeded = { seed: 6, numRuns: 300 }

test.each([
  ["Go to http://localhost:3000.", ["http://localhost:3000"]],
  ["(http://0.0.0.0:8000/) <HTTPS://LOCALHOST/a>", ["http://0.0.0.0:8000/", "HTTPS://LOCALHOST/a"]],
  ["[http://[::1]:1/a_(b)](http://[::]:2/?c[]=1,2#d)", ["http://[::1]:1/a_(b)", "http://[::]:2/?c[]=1,2#d"]],
  ["https://a.test,http://127.9.8.7:1;http://localhost:2", ["http://127.9.8.7:1", "http://localhost:2"]],
  ['{"url":"http://localhost:1/é\\n"}', ["http://localhost:1/é"]],
  ["**http://localhost:1/a**, │http://localhost:2/│", ["http://localhost:1/a", "http://localhost:2/"]],
  ["在http://localhost:1查看。", ["http://localhost:1"]],
  ["\x1b]8;;http://localhost:1/\x1b\\here\x1b]8;;\x1b\\", ["http://localhost:1/"]],
  ["http://user:secret@localhost:1/", ["http://user:secret@localhost:1/"]],
])("finds the links in %j", (text, expected) => expect(urls(text)).toEqual(expected))

test.each([
  "http://localhost.example.org",
  "http://localhost:1@example.org",
  "http://127.0.0.1.example.org:1",
  "http://127.0.0.256:1",
  "http://128.0.0.1:1",
  "http://localhost:65536",
  "http://localhost:123456",
  "http://localhost:${PORT}/",
  "http://localhost:PORT",
  "postgres://localhost:5432",
  "https://example.org/login?next=http://localhost:3000/",
])("finds none in %j", (text) => expect(urls(text)).toEqual([]))

test("a link is found whole, wherever colour codes split it", () => {
  const host = fc.constantFrom("localhost", "127.0.0.1", "127.20.3.255", "0.0.0.0", "[::1]")
  const path = fc.stringMatching(/^(\/[a-z0-9%.-]{0,8}[a-z]){0,3}(\?[a-z]=[0-9])?$/)
  const cuts = fc.uniqueArray(fc.nat(60), { maxLength: 8 })
  const property = fc.property(host, fc.integer({ min: 1, max: 65535 }), path, cuts, (host, port, path, cuts) => {
    const url = `http://${host}:${port}${path}`
    const whole = [5, 6, ...(host === "[::1]" ? [8, 9, 10, 11] : [])]
    const coloured = [...url].map((c, at) => (cuts.includes(at) && !whole.includes(at) ? `\x1b[1;36m${c}` : c))
    expect(find(`at ${coloured.join("")}\x1b[0m.\r\n`)).toMatchObject([{ url, host, port, path }])
  })
  fc.assert(property, seeded)
})

test("swapping each link for itself loses no text and no colour code", () => {
  const piece = fc.constantFrom("http://", "localhost", "127.0.0.1", ":80", "\x1b[1m", ..."/.,()[]@? \na")
  const parts = (text) => [text.replaceAll("\x1b[1m", ""), text.length]
  const property = fc.property(fc.array(piece, { size: "medium" }), (pieces) => {
    const text = `http://localhost${pieces.join("")}`
    expect(parts(swapLinks(text, find(text), ({ url }) => url))).toEqual(parts(text))
  })
  fc.assert(property, seeded)
})
