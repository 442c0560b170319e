import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { linksInProse } from "./markdown.ts"

const ports = (text) =>
  linksInProse(text.replaceAll("PROSE", "http://localhost:1").replaceAll("CODE", "http://localhost:2")).map(
    ({ port }) => port,
  )

const BLOCKS = [
  "See PROSE and `CODE`, then [this](PROSE).",
  "``a ` CODE`` PROSE",
  "`curl\nCODE` PROSE",
  "A lone ` before PROSE",
  "\\` PROSE \\`",
  "```CODE``` PROSE",
  "```sh\nCODE\n\nCODE\n```\nPROSE",
  "````md\n```\nCODE\n```\nCODE\n````",
  "~~~\n```\nCODE\n~~~",
  "1. Run:\n   ```\n   CODE\n   ```\n2. PROSE",
  "- ```\n  CODE\n  ```",
  "> ```\n> CODE\n> ```\n> PROSE",
  "Run:\n\n    CODE\n    CODE\n\nPROSE",
  "- a `\n    - PROSE `\n\n    PROSE",
]
const expected = (text) => text.match(/PROSE/g)?.map(() => 1) ?? []

test.each([...BLOCKS, "PROSE\n```\nCODE"])("tells prose from code in %j", (text) => {
  expect(ports(text)).toEqual(expected(text))
})

test("blocks do not disturb each other, with either line ending", () => {
  const property = fc.property(
    fc.array(fc.constantFrom(...BLOCKS)),
    fc.constantFrom("\n", "\r\n"),
    (blocks, ending) => {
      const text = blocks.join("\n\n").replaceAll("\n", ending)
      expect(ports(text)).toEqual(expected(text))
    },
  )
  fc.assert(property, { seed: 6, numRuns: 300 })
})
