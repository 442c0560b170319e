import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { merge, parseSettings, toFileText, toJson } from "./settings.ts"

const parse = (text) => parseSettings(text, "a.json")
const objects = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }))
const seeded = { seed: 7, numRuns: 200 }

test("reads and writes any JSON object as JSON itself does", () => {
  fc.assert(
    fc.property(objects, (object) => {
      expect(toFileText(parse(JSON.stringify(object)))).toBe(`${JSON.stringify(object, null, 2)}\n`)
    }),
    seeded,
  )
})

test("comments, CRLF and trailing commas change nothing", () => {
  const comments = fc.stringMatching(/^[a-z"{}[\]:/ \\]*$/)
  fc.assert(
    fc.property(objects, comments, (object, comment) => {
      const clean = JSON.stringify({ ...object, last: 1 }, null, 2)
      const messy = `/* ${comment} */${clean.replace(/\n}$/, ",\n}").replaceAll("\n", ` // ${comment}\r\n`)}`
      expect(toJson(parse(messy))).toBe(toJson(parse(clean)))
    }),
    seeded,
  )
})

test("keeps numeric keys, __proto__ and references as written", () => {
  const text = '{"*": "ask", "10": 1, "2": {"__proto__": {}}, "key": "{env:KEY}", "timeout": {env:TIMEOUT}}'
  expect(toJson(merge(parse(text)))).toBe(text)
})

test("objects merge, arrays replace, null removes, and keys keep their place", () => {
  const base = parse('{"a": {"x": 1, "y": 2, "z": 3}, "b": [1, 2], "c": 1}')
  const overlay = parse('{"d": {"gone": null}, "c": null, "b": [3], "a": {"w": 0, "y": null, "x": 9}}')
  expect(toJson(merge(base, overlay))).toBe('{"a": {"x": 9, "z": 3, "w": 0}, "b": [3], "d": {}}')
})

test.each([
  ['{\n"a": 1\n"b": 2}', "a.json:3: Invalid JSON"],
  ["[]", "does not hold a JSON object"],
  ["null", "does not hold a JSON object"],
  ["[".repeat(100_000), "nested more than 100 levels"],
])("names the cause of bad input %#", (text, message) => {
  expect(() => parse(text)).toThrow(message)
})
