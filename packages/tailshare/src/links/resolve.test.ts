import { expect, test } from "bun:test"
import { findLoopbackLinks } from "./find.ts"
import { createResolver } from "./resolve.ts"
import { linkLines } from "./rewrite.ts"

const at = (port, mount, target) => ({ scheme: "https" as const, host: "box", port, mount, target })
const resolve = createResolver([
  at(443, "/one", "http://localhost:1"),
  at(8443, "/", "http://127.0.0.1:1"),
  at(443, "/app/", "http://localhost:2/app"),
  at(443, "/", "http://localhost:3"),
  at(8444, "/", "https+insecure://localhost:4"),
  at(8445, "/", "http://192.0.2.1:5"),
  at(8446, "/", "http://::1:6"),
  at(8447, "/", ""),
])

test.each([
  ["http://[::1]:1?a#b", "https://box:8443/?a#b"],
  ["http://me:secret@localhost:1", "https://me:secret@box:8443/"],
  ["http://127.0.0.2:1", undefined],
  ["http://localhost:2/app/x", "https://box/app/x"],
  ["http://localhost:2/apple", undefined],
  ["http://localhost:3/only", "https://box/only"],
  ["http://localhost:3/one/x", undefined],
  ["https://localhost:4", "https://box:8444/"],
  ["http://localhost:4", undefined],
  ["http://localhost:5", undefined],
  ["http://[::1]:6", undefined],
])("%s is reached at %s", (url, shared) => expect([...findLoopbackLinks(url)].map(resolve)).toEqual([shared]))

test("repeated links share a line, and a flood is cut short", () => {
  const lines = (text) => linkLines([...findLoopbackLinks(text)], resolve).split("\n")
  expect(lines("http://localhost:1 ".repeat(99))).toEqual(["http://localhost:1 -> https://box:8443/"])
  const flood = lines(Array.from({ length: 99 }, (_, page) => `http://localhost:1/${page}`).join(" "))
  expect(flood.slice(49)).toEqual([expect.stringContaining("8443/49"), expect.stringContaining("more local links")])
})
