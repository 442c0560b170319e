import { join } from "node:path"
import { type Inspection, problemFrom, projectFolders, readText, userFolders } from "@opencode-kit/core"
import beeper from "../skills/beeper/SKILL.md" with { type: "text" }
import documents from "../skills/documents/SKILL.md" with { type: "text" }
import images from "../skills/images/SKILL.md" with { type: "text" }
import ocr from "../skills/ocr/SKILL.md" with { type: "text" }
import pdf from "../skills/pdf/SKILL.md" with { type: "text" }
import workstation from "../skills/workstation/SKILL.md" with { type: "text" }
import { missingTools } from "./tools.ts"

/** In the front matter of each of our skills. */
const MARK = "source: opencode-kit"

const skills: Record<string, string> = { pdf, ocr, images, documents, beeper, workstation }

/** Each file's text, by its path below a skills folder. */
export const skillFiles: Record<string, string> = Object.fromEntries(
  Object.entries(skills).map(([name, text]) => [`${name}/SKILL.md`, text]),
)

/** The kit's skills that are installed for `directory`, and the tools that they lack. */
export function inspect(directory: string): Inspection {
  const folders = [...projectFolders(directory).map((folder) => join(folder, ".opencode")), userFolders().opencode]
  const inspection: Inspection = { items: [], problems: [] }
  for (const [name, text] of Object.entries(skills)) {
    const description = /^description: (.*)$/m.exec(text)?.[1] ?? ""
    for (const file of folders.map((folder) => join(folder, "skills", name, "SKILL.md"))) {
      try {
        // Names such as "pdf" are common, and someone else's skill needs other tools.
        if (!readText(file)?.includes(MARK)) continue
        inspection.items.push({ kind: "skill", name, source: file, promptBytes: Buffer.byteLength(name + description) })
        inspection.problems.push(...missingTools(name, file))
        break
      } catch (error) {
        inspection.problems.push(problemFrom(error, file))
      }
    }
  }
  return inspection
}
