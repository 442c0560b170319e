import { afterEach, beforeEach, expect, test } from "bun:test"
import { mkdtempSync, readdirSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { writeAtomically } from "@opencode-kit/core"
import { inspect, skillFiles } from "./kit.ts"

const { env } = process
let root
const put = (path, text = "") => writeAtomically(join(root, path), text)

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "kit-skills-"))
  process.env = { HOME: root, PATH: join(root, "bin") }
})
afterEach(() => {
  process.env = env
  rmSync(root, { recursive: true })
})

test("every file in the skills folder is embedded", () => {
  const files = readdirSync(join(import.meta.dir, "../skills"), { recursive: true }).filter((name) =>
    name.includes("."),
  )
  expect(Object.keys(skillFiles).sort()).toEqual(files.sort())
})

test("names the missing tools of our installed skills, by package", () => {
  put("project/.git/HEAD")
  put("project/.opencode/skills/pdf/SKILL.md", skillFiles["pdf/SKILL.md"])
  put("project/.opencode/skills/ocr/SKILL.md", "---\nname: ocr\n---\nSomeone else's")
  put(".config/opencode/skills/images/SKILL.md", skillFiles["images/SKILL.md"])
  put("bin/qpdf")
  put("bin/convert")
  const { items, problems } = inspect(join(root, "project/src"))
  expect(items.map(({ name }) => name)).toEqual(["pdf", "images"])
  expect(problems).toEqual([
    {
      severity: "error",
      file: join(root, "project/.opencode/skills/pdf/SKILL.md"),
      message: "The pdf skill cannot find pdfinfo, pdftotext, pdftoppm, pdfimages on PATH",
      remedy: 'Run "apt install poppler-utils" or "brew install poppler".',
    },
  ])
})
