import { dirname, resolve } from "node:path"
import {
  type Instruction,
  loadDefinition,
  type Problem,
  readText,
  referencedFile,
  resolveWithin,
} from "@opencode-kit/core"
import type { Scan } from "./scan.ts"

const MAX_INCLUDES = 200
const CODE_OR_INCLUDE = /```[\s\S]*?```|`[^`\n]*`|(?<![^\s(])@([^\s`,]*[^\s`,.:;)])/g

/** `copilot-instructions.md` and, once each, the files that it includes with `@path`. */
export function loadMainInstructions(file: string, root: string | undefined, scan: Scan): Instruction[] {
  if (!scan.isReadable(file, root)) return []
  const files = new Map([[resolveWithin(file, root), file]])
  const instructions: Instruction[] = []
  for (const path of files.values()) {
    const body = textOf(path, scan)
    if (!body) continue
    instructions.push({ name: path === file ? "copilot-instructions" : path, file: path, body })
    for (const [, written] of body.includes("@") ? body.matchAll(CODE_OR_INCLUDE) : []) {
      const target = written && included(written, path, root, scan)
      if (!target || files.has(target)) continue
      if (files.size > MAX_INCLUDES) {
        scan.report("error", file, `More than ${MAX_INCLUDES} files are included`, "Merge some of them.")
        break
      }
      files.set(target, target)
    }
  }
  return instructions
}

/** These files need no front matter, so what only looks like it, such as a rule at the top, is part of the text. */
function textOf(file: string, scan: Scan): string | undefined {
  const problems: Problem[] = []
  const body = loadDefinition({ name: "", file, dialect: "copilot" }, (fields) => fields.body, problems)
  const [problem] = problems
  if (problem?.line === undefined) {
    scan.problems.push(...problems)
    return body
  }
  scan.report("note", file, `${problem.message}, so the whole file is taken as text`, "Nothing to do if it is.")
  return readText(file)?.replace(/\r\n?/g, "\n").trim()
}

function included(written: string, from: string, root: string | undefined, scan: Scan): string | undefined {
  const candidates = [dirname(from), root ?? dirname(from)].map((base) => resolve(base, written))
  const existing = candidates.find((path) => scan.has(path))
  const target = existing && referencedFile(existing, [root])
  if (!target && (existing || /\.md$/i.test(written))) {
    const cause = existing ? "is outside the repository, holds secrets or is no file" : "does not exist"
    scan.report("note", from, `@${written} is not included: it ${cause}`, "Name a file inside the repository.")
  }
  return target
}
