import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import type { Problem } from "@opencode-kit/core"

interface Tool {
  /** Any one of them will do. */
  commands: string[]
  debian: string
  homebrew: string
}

const poppler = (command: string): Tool => ({ commands: [command], debian: "poppler-utils", homebrew: "poppler" })
const openssh = (command: string): Tool => ({ commands: [command], debian: "openssh-client", homebrew: "openssh" })
// ImageMagick 6 has only `convert`, which on Windows is a disk utility.
const magick = process.platform === "win32" ? ["magick"] : ["magick", "convert"]

const toolsOf: Record<string, Tool[]> = {
  pdf: [
    { commands: ["qpdf"], debian: "qpdf", homebrew: "qpdf" },
    ...["pdfinfo", "pdftotext", "pdftoppm", "pdfimages"].map(poppler),
  ],
  ocr: [{ commands: ["tesseract"], debian: "tesseract-ocr", homebrew: "tesseract" }, poppler("pdftoppm")],
  images: [{ commands: magick, debian: "imagemagick", homebrew: "imagemagick" }],
  documents: [{ commands: ["pandoc"], debian: "pandoc", homebrew: "pandoc" }],
  beeper: [openssh("ssh")],
  workstation: [openssh("ssh"), openssh("scp")],
}

/** One Problem for each package that the skill in `file` needs and PATH lacks. */
export function missingTools(skill: string, file: string): Problem[] {
  const missing = (toolsOf[skill] ?? []).filter(({ commands }) => !commands.some(isOnPath))
  const packages = new Map(missing.map(({ debian, homebrew }) => [debian, homebrew]))
  return [...packages].map(([debian, homebrew]) => {
    const commands = missing.filter((tool) => tool.debian === debian).map((tool) => tool.commands[0])
    return {
      severity: "error",
      file,
      message: `The ${skill} skill cannot find ${commands.join(", ")} on PATH`,
      remedy: `Run "apt install ${debian}" or "brew install ${homebrew}".`,
    }
  })
}

function isOnPath(command: string): boolean {
  const name = process.platform === "win32" ? `${command}.exe` : command
  return (process.env.PATH ?? "").split(delimiter).some((folder) => folder !== "" && existsSync(join(folder, name)))
}
