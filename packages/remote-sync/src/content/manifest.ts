import { join } from "node:path"
import { type Problem, problemFrom, readText } from "@opencode-kit/core"
import { type Item, pathFrom } from "./content.ts"
import { listedPath, readListing } from "./listing.ts"

/** The files that `manifest.json` lists. Each is in every prompt, whole, as one in OpenCode's own setting is. */
export function manifestInstructions(root: string, problems: Problem[]): Item[] {
  const manifest = join(root, "manifest.json")
  const entries = [readListing(manifest, root, problems).instructions ?? []].flat()
  const files = new Set(entries.flatMap((entry) => listedPath(entry, root, { file: manifest, root }, problems) ?? []))
  return Array.from(files, (file): Item => {
    const name = pathFrom(root, file)
    const item = { kind: "instructions" as const, names: [name] }
    if (!/\.md$/i.test(name)) {
      const message = `"${name}" is not Markdown`
      return { ...item, problems: [{ severity: "error", file: manifest, message, remedy: "List .md files only." }] }
    }
    try {
      const body = readText(file)?.replace(/\r\n?/g, "\n").trim()
      return { ...item, value: body ? { name, file, body } : undefined }
    } catch (error) {
      return { ...item, problems: [problemFrom(error, file)] }
    }
  })
}
