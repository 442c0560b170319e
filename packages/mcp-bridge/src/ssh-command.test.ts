import { expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import { UsageError } from "@opencode-kit/core"
import * as fc from "fast-check"
import { parseEndpoint } from "./endpoint.ts"
import { sshCommand } from "./ssh-command.ts"

test.each(["mac", "me@mac.tail1.ts.net", "me@corp.example@mac", "me@fd7a::1", "::1", "ssh://me@[::1]:2222"])(
  "%s is a host",
  (host) => expect(sshCommand(host).slice(-3, -1)).toEqual(["--", host]),
)

test.each(["", "-oProxyCommand=x", "me@-oX", "ssh://-oX", "a b", "a\n", "$(x)", "a;b", "mac:22"])("%j is not", (host) =>
  expect(() => sshCommand(host)).toThrow(UsageError),
)

test("no accepted host has a part that reads as an option, or a character that a shell reads", () => {
  const pieces = fc.constantFrom("a", "-", "o", "@", "ssh://", ":", " ", "`", "$", "=", "[", "]")
  const property = fc.property(fc.string({ unit: pieces, maxLength: 5 }), (host) => {
    if (/(^|@|\/)-|[ `$=]/.test(host)) expect(() => sshCommand(host)).toThrow(UsageError)
  })
  return fc.assert(property, { seed: 8, numRuns: 2000 })
})

test("the remote shell hands the bridge its URL unchanged", () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(..."a'\"$`&;*?( \\é") }), (path) => {
    const url = `http://127.0.0.1:1/${path}`
    const remote = sshCommand("mac", { url, remoteCommand: "printf '%s\\n'" }).at(-1)
    expect(execFileSync("sh", ["-c", remote], { encoding: "utf8" })).toBe(`--url\n${parseEndpoint(url).href}\n`)
  })
  return fc.assert(property, { seed: 8, numRuns: 40 })
})
