import { basename, dirname, sep } from "node:path"
import { isFolder, type Problem, type SkillTree, walk } from "@opencode-kit/core"
import { pathFrom } from "./content.ts"
import type { Place } from "./layout.ts"

export interface Found {
  place: Place
  file: string
  /** From its path. Empty for a skill that is the whole source. */
  name: string
}

const HIDDEN = /(^|\/)\.(?!curated\/)/
const SUFFIX = /(\.(agent|chatmode|prompt|instructions))?\.md$/i

/** The definitions in a place. Adds to `trees` what 1.x would come across in a folder of skills. */
export function filesIn(place: Place, root: string, trees: SkillTree[], problems: Problem[]): Found[] {
  const { kind, path, pattern } = place
  if (!isFolder(path)) {
    const isDefinition = kind !== "skills" && pattern.test(path)
    return isDefinition ? [{ place, file: path, name: basename(path).replace(SUFFIX, "") }] : []
  }
  const { files, skipped } = walk(path, pattern, root, problems)
  const visible = files.filter((file) => !HIDDEN.test(pathFrom(path, file)))
  if (kind !== "skills") {
    const definitions = visible.filter((file) => !/^readme\.md$/i.test(basename(file)))
    return definitions.map((file) => ({ place, file, name: pathFrom(path, file).replace(SUFFIX, "") }))
  }
  const isCovered = trees.some(({ folder }) => (path + sep).startsWith(folder + sep))
  if (!isCovered) trees.push({ folder: path, entries: [...files, ...skipped] })
  return outermost(visible, path).map((file) => {
    const below = pathFrom(path, dirname(file)).replace(/^\.curated\//, "")
    return { place, file, name: below.replaceAll("/", "-") || (path === root ? "" : basename(path)) }
  })
}

/** A SKILL.md inside another skill is one of that skill's files. */
function outermost(files: string[], top: string): string[] {
  const folders = new Set(files.map(dirname))
  const isInSkill = (folder: string): boolean =>
    folder.length > top.length && (folders.has(dirname(folder)) || isInSkill(dirname(folder)))
  return files.filter((file) => !isInSkill(dirname(file)))
}
