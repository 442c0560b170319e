import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { editJsonc, parseJsonc } from "./jsonc.ts"

test("comments and trailing commas are read, and a fault names its line", () => {
  expect(parseJsonc('// why\n{ "a": [1,], /* b */ }', "f")).toEqual({ a: [1] })
  expect(() => parseJsonc('{\n"a": 1\n"b": 2 }', "f")).toThrow("f:3: Invalid JSON: comma expected")
})

test("a new member leaves the previous one's comment and layout alone", () => {
  const text = '{\r\n\t"a": {"x": 1} // why, a\r\n}\r\n'
  expect(editJsonc(text, ["b", -1], 2)).toBe('{\r\n\t"a": {"x": 1}, // why, a\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}\r\n')
  expect(editJsonc('{\n  "a": [\n    1, // one\n  ]\n}', ["a", -1], 2)).toBe(
    '{\n  "a": [\n    1, // one\n    2,\n  ]\n}',
  )
})

test("an edit changes one value and no other", () => {
  const record = fc.dictionary(fc.stringMatching(/^[a-z]{1,3}$/), fc.jsonValue({ maxDepth: 2 }))
  const property = fc.property(
    record,
    fc.constantFrom(0, 2, "\t"),
    fc.jsonValue({ maxDepth: 2 }),
    (before, indent, value) => {
      const edited = editJsonc(`// head\n${JSON.stringify(before, null, indent)}`, ["new", "key"], value)
      expect(edited).toStartWith("// head")
      expect(JSON.stringify(parseJsonc(edited, "f"))).toBe(JSON.stringify({ ...before, new: { key: value } }))
    },
  )
  return fc.assert(property, { seed: 1 })
})
