import { expect, test } from "bun:test"
import { parseJsonc } from "@opencode-kit/core"
import * as fc from "fast-check"
import { withEntry, withoutEntry } from "./edit.ts"

const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " // kept, ]\n", "/* kept, */")
const config = fc.tuple(fc.array(fc.tuple(gap, gap), { minLength: 1, maxLength: 4 }), fc.boolean(), gap)

test("adding and removing change one entry, and keep every comment around it", () => {
  const property = fc.property(config, fc.nat(), ([gaps, hasTrailingComma, last], pick) => {
    const entries = gaps.map((_, index) => ({ url: `o/r${index}` }))
    const list = gaps.map(([before, after], index) => before + JSON.stringify(entries[index]) + after).join(",")
    const text = `{ "repositories": [${list}${hasTrailingComma ? "," : ""}${last}] }`
    const position = pick % entries.length
    for (const [edited, repositories] of [
      [withoutEntry(text, position), entries.toSpliced(position, 1)],
      [withEntry(text, { url: "o/new" }), [...entries, { url: "o/new" }]],
    ]) {
      expect(parseJsonc(edited, "config")).toEqual({ repositories })
      expect(edited.split("kept").length).toBe(text.split("kept").length)
    }
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test("removing an entry takes its lines with it", () => {
  const text = (...entries) =>
    `{\n  "repositories": [\n${entries.map((url) => `    { "url": "${url}" }`).join(",\n")}\n  ]\n}`
  expect([0, 1].map((position) => withoutEntry(text("a", "b"), position))).toEqual([text("b"), text("a")])
})
