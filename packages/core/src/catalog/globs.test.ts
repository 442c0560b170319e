import { expect, test } from "bun:test"
import { Fields } from "../documents/fields.ts"
import { readInstruction } from "../documents/instruction.ts"
import { scopeMatcher } from "./globs.ts"

const globsOf = (header) =>
  readInstruction(new Fields({ name: "a", file: "a", dialect: "copilot", text: `---\n${header}\n---\nRule` }, []))!
    .globs

test.each([
  ["**/*.{test,spec}.{ts,js}", "a/b.spec.js", "a/b.js"],
  ["*.ts, *.tsx", "src/b.tsx", "a.js"],
  ['["*.ts", "*.tsx"]', "a.ts", "a.js"],
  [".github/**/*.yml", ".github/workflows/ci.yml", "ci.yml"],
  ["**.cs", "src/A.cs", "src/A.css"],
  ["src/**", "packages/a/SRC/.hidden", "source/a"],
  ["./src/", "src/a/b", "lib/src/a"],
  ["'src\\**\\*.go'", "src/a.go", "a.go"],
  ["'**/*.{ts, tsx}'", "a.tsx", "a.js"],
  ["'**/*.{md}'", "a.md", "a.txt"],
  ["app/(shop)/**", "app/(shop)/page.tsx", "app/shop/page.tsx"],
  ["'*.md, !README.md'", "a.md", "a.ts"],
])("applyTo: %s matches %s, not %s", (applyTo, match, other) => {
  expect([match, other].map(scopeMatcher(globsOf(`applyTo: ${applyTo}`)!))).toEqual([true, false])
})

test("what matches everything is always on; with no applyTo, a description makes it listed", () => {
  const always = ["applyTo: '**'", "applyTo: ['*']", "applyto: '*.md, **/*'", "name: bare"]
  expect(always.map(globsOf)).toEqual(always.map(() => undefined))
  expect(globsOf("description: On request")).toEqual([])
})
