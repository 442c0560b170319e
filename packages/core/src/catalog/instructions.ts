import { relative, sep } from "node:path"
import { isInside, projectRoot } from "../folders.ts"
import type { Host } from "../host/host.ts"
import { touchedFiles } from "../host/tool-paths.ts"
import { RecentMap } from "../recent-map.ts"
import type { Instruction } from "./catalog.ts"
import { scopeMatcher } from "./globs.ts"

const LIST_HEADING =
  "More instructions. One that names file patterns is given to you when you first touch a matching file: " +
  "read it before you create such a file. Read any other when its description fits the task."

/** Keeps instructions in the system prompt, and gives each scoped one to a session when it first applies. */
export function deliverInstructions(host: Host, current: () => Instruction[]): void {
  const root = projectRoot(host.directory)
  const given = new RecentMap<string, Set<string>>()
  const matchers = new WeakMap<Instruction, (path: string) => boolean>()
  let system: { instructions: Instruction[]; hostText: string; native: Set<string>; text: string } | undefined

  function applies(instruction: Instruction, file: string, fromRoot: string | undefined): boolean {
    const path = instruction.base && instruction.base !== root ? pathBelow(instruction.base, file) : fromRoot
    if (!path) return false
    const matches = matchers.get(instruction) ?? scopeMatcher(instruction.globs ?? [])
    matchers.set(instruction, matches)
    return matches(path)
  }

  function due(sessionId: string, files: string[]): string | undefined {
    if (files.length === 0) return undefined
    // Known by their text, so that an edited instruction is given again.
    const bodies = given.get(sessionId) ?? new Set(system?.native)
    given.set(sessionId, bodies)
    const texts: string[] = []
    for (const file of files) {
      const fromRoot = pathBelow(root, file)
      for (const instruction of current()) {
        if (!instruction.globs?.length || bodies.has(instruction.body) || !applies(instruction, file, fromRoot))
          continue
        bodies.add(instruction.body)
        texts.push(`Instructions for ${instruction.globs.join(", ")}, from ${instruction.file}:\n${instruction.body}`)
      }
    }
    return texts.length > 0 ? `<system-reminder>\n${texts.join("\n\n")}\n</system-reminder>` : undefined
  }

  host.on("system", (_, textSoFar) => {
    const [instructions, hostText] = [current(), textSoFar()]
    if (system?.instructions !== instructions || system.hostText !== hostText) {
      const native = loadedByHost(instructions, hostText)
      const missing = instructions.filter(({ body }) => !native.has(body))
      system = { instructions, hostText, native, text: systemText(missing, host.directory) }
    }
    return system.text
  })
  host.on("prompt", ({ sessionId, files }) => due(sessionId, files))
  host.on("afterTool", (call, result) => {
    const text = result.isError ? undefined : due(call.sessionId, touchedFiles(call, host.directory))
    if (text) result.append(text)
  })
  host.on("session", ({ type, sessionId }) => {
    if (type === "compacting" || type === "compacted" || type === "deleted") given.delete(sessionId)
  })
}

/** OpenCode may have a file already: as AGENTS.md, through a link, or from its `instructions` setting. */
function loadedByHost(instructions: Instruction[], hostText: string): Set<string> {
  const lines = `${hostText.replace(/\r\n?/g, "\n")}\n`
  return new Set(instructions.map(({ body }) => body).filter((body) => lines.includes(`\n${body}\n`)))
}

function systemText(instructions: Instruction[], directory: string): string {
  const alwaysOn = new Map(instructions.filter(({ globs }) => !globs).map((item) => [item.body, item]))
  const listed = instructions.filter(({ globs }) => globs).map((item) => promptText(item, directory))
  const whole = Array.from(alwaysOn.values(), (item) => promptText(item, directory))
  return [...whole, ...(listed.length > 0 ? [[LIST_HEADING, ...listed].join("\n")] : [])].join("\n\n")
}

/** What an instruction adds to every request. */
export function promptText({ file, body, globs, description }: Instruction, directory: string): string {
  const path = pathBelow(directory, file) ?? file
  if (!globs) return `Instructions from: ${path}\n${body}`
  return `- ${path}${globs.length > 0 ? ` (${globs.join(", ")})` : ""}${description ? `: ${description}` : ""}`
}

function pathBelow(folder: string, file: string): string | undefined {
  if (sep === "/" && file.startsWith(`${folder}/`)) return file.slice(folder.length + 1)
  return isInside(folder, file) ? relative(folder, file).replaceAll(sep, "/") : undefined
}
