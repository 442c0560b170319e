import { afterAll, expect, test } from "bun:test"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as fc from "fast-check"
import { expandCommand } from "./expand.ts"

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "expand-")))
const directory = join(scratch, "project")
mkdirSync(directory)
for (const file of ["project/a.md", "project/.env", "outside.md"]) writeFileSync(join(scratch, file), "")
symlinkSync(join(scratch, "outside.md"), join(directory, "link.md"))
afterAll(() => rmSync(scratch, { recursive: true }))

const expand = (syntax, template, args = "", more = {}, attached = []) =>
  expandCommand(
    { name: "c", file: join(directory, "c.md"), root: directory, models: [], syntax, template, ...more },
    { args, directory, attached },
  )

test.each([
  ["$1 and $2", 'a "b c" d', "a and b c d"],
  ["<$ARGUMENTS>", "$1 $&", "<$1 $&>"],
  ["Plain", "extra", "Plain\n\nextra"],
  ["!`echo $1`", "a", "!`echo a`"],
])("OpenCode's %j with %j", async (template, args, expected) => {
  expect((await expand("opencode", template, args)).text).toBe(expected)
})

test("arguments reach an allowed script as text, however it quotes them", async () => {
  const args = "$(echo run); echo 'run'"
  const { text } = await expand("opencode", "!`printf %s \"$ARGUMENTS\"` !`printf %s '<$ARGUMENTS>'`", args, {
    runsShell: true,
  })
  expect(text).toBe(`${args} <${args}>`)
})

test("references stay inside the repository, and away from its secrets", async () => {
  const paths = ["a.md", "../outside.md", "link.md", ".env", join(scratch, "outside.md")]
  for (const [syntax, form] of [
    ["opencode", "@%"],
    ["copilot", "[x](%)"],
    ["copilot", "#file:%"],
  ]) {
    const template = paths.map((path) => form.replace("%", path)).join(", ")
    expect((await expand(syntax, template)).files).toEqual([join(directory, "a.md")])
  }
})

test("Copilot's inputs are named, positional or left for the model to ask", async () => {
  const template = "${input:a} ${input:b:hint}"
  expect((await expand("copilot", template, "b='x y' z")).text).toBe("z x y")
  expect((await expand("copilot", template, "c=1")).text).toMatch(/^<a: ask .*> <b \(hint\): ask .*>\n\nc=1$/)
  expect((await expand("copilot", "${fileBasename} ${HOME}", "", {}, ["/x/y.ts"])).text).toBe("y.ts ${HOME}")
})

test("the user's text is never expanded", async () => {
  const hostile = fc.array(
    fc.constantFrom("$1", "$ARGUMENTS", "$&", "${workspaceFolder}", "${input:x}", "!`id`", "#file:a.md", "z"),
    { minLength: 1 },
  )
  const property = fc.asyncProperty(hostile, async (words) => {
    const args = words.join(" ")
    expect((await expand("opencode", "<$ARGUMENTS>", args, { runsShell: true })).text).toBe(`<${args}>`)
    expect(await expand("copilot", "<${input:x}>", args)).toEqual({ text: `<${args}>`, files: [] })
  })
  await fc.assert(property, { seed: 1 })
})
