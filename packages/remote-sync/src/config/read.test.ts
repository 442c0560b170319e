import { expect, test } from "bun:test"
import * as fc from "fast-check"
import committed from "../../remote-config.schema.json"
import { filterTest } from "./filter.ts"
import { jsonSchema } from "./json-schema.ts"
import { parseConfig } from "./read.ts"

const parse = (value) => parseConfig(value, { file: "config.json", base: "/project" })
const entry = (fields) => parse({ repositories: [{ url: "o/r", ...fields }, { url: "o/other" }] })

test("the committed JSON Schema is current: run `bun run schema`", () => {
  expect(committed).toEqual(jsonSchema)
})

test("every key of opencode-remote-config is read", () => {
  const choices = {
    skills: { include: ["a"] },
    agents: "*",
    commands: { exclude: ["b"] },
    plugins: "*",
    instructions: "*",
  }
  const repositories = [{ url: "git@host:r.git", ref: "main", ...choices }]
  const config = parse({ $schema: "x", installMethod: "copy", sync: "blocking", repositories })
  expect(config).toMatchObject({ problems: [], isBlocking: true, refreshMs: 0, sources: [{ ref: "main", choices }] })
})

test.each([
  [{ skils: { exclude: ["a"] } }, { skills: [] }, 'Did you mean "skills"?'],
  [{ Agents: "*" }, { agents: [] }, 'Did you mean "agents"?'],
  [{ plugins: { exlude: ["a"] } }, { plugins: [] }, 'Did you mean "exclude"?'],
  [{ commands: { exclude: "a" } }, { commands: [] }, '{ "exclude": ["name"] }'],
  [{ shell: "yes" }, {}, "Correct it"],
])("%j costs only that kind", (fields, choices, remedy) => {
  const { sources, problems } = entry(fields)
  expect([sources[0].choices, problems.length, problems[0].remedy]).toEqual([
    choices,
    1,
    expect.stringContaining(remedy),
  ])
})

test.each([{ rev: "v1" }, { ref: 1 }, { exclude: ["a"] }, { url: undefined }])("%j costs only that entry", (fields) => {
  expect(entry(fields)).toMatchObject({ sources: [{ position: 1 }], problems: [{ severity: "error" }] })
})

test("any JSON gives sources or problems, and never an exception", () => {
  const keys = fc.constantFrom("url", "ref", "path", "skills", "plugins", "shell", "constructor", "x")
  const entries = fc.array(fc.oneof(fc.dictionary(keys, fc.jsonValue({ maxDepth: 2 })), fc.jsonValue({ maxDepth: 1 })))
  const property = fc.property(entries, (repositories) => {
    const { sources, problems } = parse({ repositories })
    expect(sources.length + problems.length).toBeGreaterThanOrEqual(repositories.length)
  })
  fc.assert(property, { seed: 1 })
})

test.each([
  ["*", "a db/x test-a"],
  [[], ""],
  [{ include: [] }, ""],
  [{ exclude: [] }, "a db/x test-a"],
  [{ include: ["*"], exclude: ["test-*"] }, "a db/x"],
  [["A", "db/**"], "a db/x"],
  [{ exclude: ["./db\\x"] }, "a test-a"],
])("the filter %j keeps %j", (filter, kept) => {
  expect(["a", "db/x", "test-a"].filter((name) => filterTest(filter)([name])).join(" ")).toBe(kept)
})
