import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { scanShell } from "./shell.ts"

test.each([
  ["echo a && git push", ["echo a", "git push"]],
  ["a > f; b 2>&1", ["a > f", "b 2>&1"]],
  ["cd x && a 2>&1 | tail > f", ["a", "tail"]],
  ['A=1 a "$(b `c`)"', ['A=1 a "$(b `c`)"', "b `c`", "c"]],
  ["export A=$(a); [ -f $(b) ]", ["a", "b"]],
  ["time a | b", ["time a", "b"]],
  ["cat <<E\n$(a)\nE\nb # c", ["cat <<E\n$(a)\nE", "a", "b"]],
  ["cat <<'E'\n$(a)\nE", ["cat <<'E'\n$(a)\nE"]],
  ["echo 'é😀; a' | b", ["echo 'é😀; a'", "b"]],
])("%j", (script, commands) => {
  expect(scanShell(script).commands).toEqual(commands)
})

test("paths are the literal arguments of file commands", () => {
  expect(scanShell(`cd .. && chmod +x "/a b" && rm -rf ~/c/*.log $D "$(e)" && ls /f`).paths).toEqual([
    "..",
    "/a b",
    "~/c/",
  ])
})

test.each(["echo 'open", "a &&", "echo $(if)", "(".repeat(100_000)])("invalid script %# throws", (script) => {
  expect(() => scanShell(script)).toThrow()
})

test("a command is found however deeply it is nested", () => {
  const wrappers = ["x && §", "§ | x", "x\n§", 'x "$(§ )"', "x <(§ )", "( § )", "{ §; }", "x ${y:-$(§ )}", "y=$(§ )"]
  const blocks = ["if x; then §; fi", "while §; do x; done", "case x in y) §;; esac", "f() { §; }"]
  const property = fc.property(fc.array(fc.constantFrom(...wrappers, ...blocks), { maxLength: 8 }), (layers) => {
    const script = layers.reduce((inner, layer) => layer.replace("§", () => inner), "git push")
    expect(scanShell(script).commands).toContain("git push")
  })
  return fc.assert(property, { seed: 4, numRuns: 500 })
})
