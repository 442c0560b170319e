import { expect, test } from "bun:test"
import { Readable } from "node:stream"
import * as fc from "fast-check"
import { readLines } from "./lines.ts"

const line = fc.string({ unit: fc.constantFrom("a", "é", "👋", "\r", "\u2028"), minLength: 1 })

test("lines come out whole, or as too long, wherever the chunks are cut", async () => {
  const property = fc.property(fc.array(line), fc.array(fc.nat(200)), fc.boolean(), async (lines, cuts, isEnded) => {
    const bytes = Buffer.from(lines.join("\n") + (isEnded && lines.length > 0 ? "\n" : ""))
    const starts = [0, ...cuts.toSorted((a, b) => a - b)]
    const chunks = starts.map((start, index) => bytes.subarray(start, starts[index + 1]))
    const expected = lines.map((text) => (Buffer.byteLength(text) > 16 ? undefined : text))
    expect(await Array.fromAsync(readLines(Readable.from(chunks), 16))).toStrictEqual(expected)
  })
  await fc.assert(property, { seed: 8 })
})
