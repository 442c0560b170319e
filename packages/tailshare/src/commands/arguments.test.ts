import { expect, test } from "bun:test"
import { UsageError } from "@opencode-kit/core"
import * as fc from "fast-check"
import { parseMount } from "./arguments.ts"

test.each(["docs", "/docs", "/docs/"])("%s is the mount /docs", (text) => expect(parseMount(text)).toBe("/docs"))

test("a mount is refused, or is a path that a browser sends unchanged", () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(..."//..aaaB@?#% \n\\é") }), (text) => {
    let mount: string
    try {
      mount = parseMount(text)
    } catch (error) {
      return expect(error).toBeInstanceOf(UsageError)
    }
    expect(new URL(mount, "https://box").pathname).toBe(mount)
    expect(parseMount(mount)).toBe(mount)
  })
  fc.assert(property, { seed: 6, numRuns: 1000 })
})
