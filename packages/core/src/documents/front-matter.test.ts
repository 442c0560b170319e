import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { FileError } from "../problem.ts"
import { parseDocument, splitList } from "./front-matter.ts"

const data = (header) => ({ ...parseDocument(`---\n${header}\n---\nBody`, "f.md").data })

test.each([
  ["applyTo: **/*.py", { applyTo: "**/*.py" }],
  ["applyTo: {a,b}/**, *.md", { applyTo: "{a,b}/**, *.md" }],
  ["applyTo: '*.ts', '*.tsx'", { applyTo: "*.ts, *.tsx" }],
  ["applyTo: [**/*.{a,b}, *.c]", { applyTo: ["**/*.{a,b}", "*.c"] }],
  ["applyTo:\n  - **/*.ts\n\t- src/*", { applyTo: ["**/*.ts", "src/*"] }],
  ["applyTo: **/*.py # Python only", { applyTo: "**/*.py" }],
  ["description: Use when: tests fail", { description: "Use when: tests fail" }],
  ["description: Use when: tests\n  fail\ntools: []", { description: "Use when: tests fail", tools: [] }],
  ["description: 'It's fine'", { description: "It's fine" }],
  ["argument-hint: [a] [b]", { "argument-hint": "[a] [b]" }],
  ["tools: [read, *]", { tools: ["read", "*"] }],
  ["name: a\ntools:[read]", { name: "a", tools: ["read"] }],
  ["# only a comment", {}],
])("%j is read as its author meant", (header, expected) => {
  expect(data(header)).toEqual(expected)
})

test.each([
  ["---js\n{ a: 1 }\n---", 1, "never evaluated"],
  ["--- JavaScript\n{ a: 1 }\n---", 1, "never evaluated"],
  ["\n---\nname: a\nBody", 2, "no end"],
  ["---\nname: a\ntools: [read\n---", 3, "not valid YAML"],
  ["---\ntools: 'read\n---", 2, "not valid YAML"],
  ["---\ndescription: Use when: x\n  tools: [read]\n---", 2, "not valid YAML"],
  ["---\npermission: { bash: deny\n---", 2, "not valid YAML"],
  ["<!-- note -->\n---\nname: a\ntools: []\n---", 1, "does not open"],
  ["\u200b---\ntools: []\n---", 1, "does not open"],
  ["---\n- a list\n---", 2, "not valid YAML"],
  [`---\na: ${"x".repeat(70_000)}\n---`, 1, "larger than"],
])("case %# is refused with its line", (text, line, cause) => {
  expect(() => parseDocument(text, "f.md")).toThrow(new RegExp(`^f.md:${line}: .*${cause}`))
})

test("an alias bomb is not expanded", () => {
  const levels = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n},`.repeat(8)}*l${n}]`)
  expect(JSON.stringify(data(["l0: &l0 [x]", ...levels].join("\n"))).length).toBeLessThan(2000)
})

test("line ends and leading blank lines make no difference", () => {
  const fields = fc.dictionary(fc.stringMatching(/^k[a-z]{1,5}$/), fc.oneof(fc.string(), fc.array(fc.string())))
  const property = fc.property(
    fields,
    fc.constantFrom("\n", "\r\n", "\r"),
    fc.constantFrom("", "\n \n"),
    (values, eol, lead) => {
      const header = Object.entries(values).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
      const { data, body } = parseDocument(
        `${lead}---\n${header.join("")}---\nOne\n\n---\nTwo\n`.replaceAll("\n", eol),
        "f.md",
      )
      expect([{ ...data }, body]).toEqual([{ ...values }, "One\n\n---\nTwo"])
    },
  )
  return fc.assert(property, { seed: 1 })
})

test("any front matter gives data or a FileError", () => {
  const pieces = fc.array(
    fc.constantFrom("tools", ":", " ", "\n", "\t", "[", "]", "{", "}", "*", "'", '"', "- ", ",", "#", "a", "&"),
  )
  const property = fc.property(pieces, (parts) => {
    try {
      expect(data(parts.join(""))).toBeObject()
    } catch (error) {
      expect(error).toBeInstanceOf(FileError)
    }
  })
  return fc.assert(property, { seed: 1, numRuns: 1000 })
})

test("a list splits only at commas outside brackets", () => {
  expect(splitList("**/*.{a,b}, Bash(x, y),, [c,d]")).toEqual(["**/*.{a,b}", "Bash(x, y)", "[c,d]"])
})
