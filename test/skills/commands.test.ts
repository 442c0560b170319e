// Runs the shell blocks of each on-device skill, as written, on generated files.
import { expect, test } from "bun:test"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { skillFiles } from "@opencode-kit/skills/kit"
import { exec, isolatedEnv, temporaryFolder, write } from "../support/sandbox.ts"

const hasMagick = Bun.which("magick") !== null
const magick = hasMagick ? "magick" : "convert"
const skillTest = (skill, tools) => {
  const missing = tools.filter((tool) => !Bun.which(tool))
  const name =
    missing.length > 0
      ? `${skill} needs ${missing.join(", ")}`
      : `the ${skill} skill's commands work and keep their inputs`
  return (body) => test.skipIf(missing.length > 0)(name, body)
}

async function runSkill(skill, files, prepare = "") {
  const cwd = write(temporaryFolder(), files)
  // The skill tells users of ImageMagick 6 to make this swap.
  const prelude = hasMagick ? "" : 'magick() { convert "$@"; }\n'
  const shell = async (script) => {
    const env = { ...isolatedEnv(), OMP_THREAD_LIMIT: "1" }
    const { code, stdout, stderr } = await exec("bash", ["-eo", "pipefail", "-c", prelude + script], { cwd, env })
    if (code !== 0) throw new Error(`${script}\nexited ${code}: ${stderr}`)
    return stdout.trim()
  }
  await shell(prepare)
  const inputs = readdirSync(cwd)
  const contents = () => inputs.map((name) => readFileSync(join(cwd, name), "base64"))
  const before = contents()
  const blocks = [...skillFiles[`${skill}/SKILL.md`].matchAll(/```sh\n(.*?)```/gs)]
  const printed = []
  for (const line of blocks.flatMap(([, block]) => block.trim().split("\n"))) printed.push(await shell(line))
  expect(contents()).toEqual(before)
  return { shell, printed }
}

/** A PDF with one line of text and one small picture on each page. */
function pdf(...texts) {
  const pages = texts.flatMap((text, index) => {
    const content = `BT /F 20 Tf 20 40 Td (${text}) Tj ET BI /W 1 /H 1 /BPC 8 /CS /G ID x EI`
    const resources = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    return [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 240 96]/Contents ${4 + 2 * index} 0 R${resources}>>`,
      `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    ]
  })
  const kids = texts.map((_, index) => `${3 + 2 * index} 0 R`).join(" ")
  const objects = ["<</Type/Catalog/Pages 2 0 R>>", `<</Type/Pages/Count ${texts.length}/Kids[${kids}]>>`, ...pages]
  let file = "%PDF-1.4\n"
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`
    file += `${index + 1} 0 obj\n${object}\nendobj\n`
  }
  return `${file}${table}trailer<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${file.length}\n%%EOF\n`
}

const words = (text) => text.split(/\s+/).join(" ")

skillTest("pdf", ["qpdf", "pdftotext"])(async () => {
  const files = { "input.pdf": pdf("one", "two", "three"), "other.pdf": pdf("four"), "password.txt": "a $b\n" }
  const { shell, printed } = await runSkill("pdf", files, "qpdf --encrypt 'a $b' owner 256 -- other.pdf protected.pdf")
  const text = async (file) => words(await shell(`pdftotext ${file} -`))
  expect(printed[0]).toMatch(/Pages: +3/)
  expect(printed.slice(1, 3).map(words)).toEqual(["one two three", "two three"])
  expect(
    await Promise.all(["merged.pdf", "selected.pdf", "part-2.pdf", "smaller.pdf", "unlocked.pdf"].map(text)),
  ).toEqual(["one two three four", "one three", "two", "one two three", "four"])
  expect(await shell("pdfinfo -f 2 -l 2 rotated.pdf")).toMatch(/rot: +90/)
  expect(await shell("ls preview.png figure-000.*")).toBe("figure-000.png\npreview.png")
  await expect(text("locked.pdf")).rejects.toThrow("Incorrect password")
  expect(await text("-upw 'a $b' locked.pdf")).toBe("one two three")
})

skillTest("ocr", ["tesseract", "pdftoppm"])(async () => {
  const prepare = "pdftoppm -r 300 -png -singlefile scan.pdf scan"
  const { shell, printed } = await runSkill("ocr", { "scan.pdf": pdf("Invoice total", "Second page") }, prepare)
  expect(printed[0]).toContain("eng")
  expect(printed.slice(1, 3)).toEqual(["Invoice total", "Invoice total"])
  expect(printed[3]).toMatch(/\d\tInvoice/)
  expect(words(await shell("pdftotext searchable-page.pdf -"))).toBe("Invoice total")
  expect(words(await shell("pdftotext searchable.pdf -"))).toBe("Invoice total Second page")
  expect(words(await shell("cat searchable.txt"))).toBe("Invoice total Second page")
})

skillTest("images", [magick])(async () => {
  const prepare = "magick -size 1000x500 gradient: -set comment private photo.jpg; magick -size 50x50 xc:none logo.png"
  const { shell, printed } = await runSkill("images", {}, prepare)
  expect(printed[0]).toStartWith("JPEG 1000x500")
  const results = "converted.webp resized.jpg cropped.jpg rotated.jpg stripped.jpg joined.png small/photo.jpg"
  expect((await shell(`magick ${results} -format '%m %wx%h\\n' info:`)).split("\n")).toEqual([
    "WEBP 1000x500",
    "JPEG 800x400",
    "JPEG 400x300",
    "JPEG 500x1000",
    "JPEG 1000x500",
    "PNG 1050x500",
    "JPEG 400x200",
  ])
  expect(await shell("magick photo.jpg stripped.jpg -format '[%c]' info:")).toBe("[private][]")
  expect(await shell("magick flattened.jpg -format '%[fx:mean]' info:")).toBe("1")
  expect(Number(await shell("magick for-ocr.png -format %w info:"))).toBeGreaterThanOrEqual(2000)
})

skillTest("documents", ["pandoc"])(async () => {
  const files = {
    "notes.md": "## Plan\n\nShip the café.\n",
    "source.md": "# Report\n\n[Added]{.insertion author=A} text\n",
  }
  const { shell, printed } = await runSkill("documents", files, "pandoc source.md -o report.docx")
  expect(printed[0]).toBe("# Report\n\nAdded text")
  expect(printed[1]).toContain("[Added]{.insertion")
  expect(await shell("cat report.md")).toBe(printed[0])
  for (const file of ["notes.docx", "styled.docx", "notes.odt", "notes.html", "notes.epub"]) {
    expect(await shell(`pandoc ${file} -t plain`)).toContain("Ship the café.")
  }
  expect(await shell("cat slides.pptx")).toContain("ppt/slides/slide1.xml")
})
