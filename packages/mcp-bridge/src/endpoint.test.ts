import { expect, test } from "bun:test"
import { mayCarryCredential, parseEndpoint } from "./endpoint.ts"

test("the default is Beeper's endpoint, and spellings of one address agree", () => {
  expect(parseEndpoint().href).toBe("http://127.0.0.1:23373/v0/mcp")
  expect(parseEndpoint(" HTTP://LocalHost:80/mcp#top ").href).toBe("http://localhost/mcp")
})

test.each([
  ["http://localhost", true],
  ["http://127.8.0.1", true],
  ["http://[::1]", true],
  ["https://chats.example", true],
  ["http://chats.example", false],
  ["http://127.0.0.1.example", false],
  ["http://localhost.example", false],
  ["http://192.0.2.1", false],
])("%s may carry a credential: %p", (url, expected) => expect(mayCarryCredential(new URL(url))).toBe(expected))
