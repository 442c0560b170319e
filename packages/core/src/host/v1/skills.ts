import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { dirname, join, sep } from "node:path"
import type { Skill, SkillTree } from "../../catalog/catalog.ts"
import type { Delivery } from "../../catalog/delivery.ts"
import { ownSkills } from "../../catalog/own-definitions.ts"
import { userFolders } from "../../folders.ts"
import { shortHash } from "../../short-hash.ts"
import type { V1Config } from "./config.ts"

/** Adds the skills whose names are free, and returns them. 1.x would let them replace the user's own. */
export function addSkills({ host, source, winners, attempt }: Delivery, config: V1Config): Skill[] {
  const candidates = winners("skills")
  if (candidates.length === 0) return []
  const paths = config.skills?.paths ?? []
  const own = new Set(ownSkills(host.directory, paths).map(({ name }) => name))
  const skills = candidates.filter(({ name }) => !own.has(name))
  const { folders, irregular } = planFolders(
    skills.filter(({ isForModel }) => isForModel),
    source.catalog.skillTrees,
  )
  const entries = source.catalog.skillTrees.flatMap((tree) => tree.entries)
  if (irregular.length > 0) attempt("clearing old skill folders", removeOldStandIns)
  const standIns = irregular.flatMap((skill) => attempt(`preparing ${skill.file}`, () => standIn(skill, entries)) ?? [])
  config.skills = { ...config.skills, paths: [...paths, ...folders, ...standIns] }
  return skills
}

/**
 * 1.x takes folders, and parses every SKILL.md below them on its own, evaluating `---js` front matter. So it gets
 * only folders in which it will find nothing but the wanted skills, as we read them.
 */
function planFolders(skills: Skill[], trees: SkillTree[]): { folders: string[]; irregular: Skill[] } {
  const regular = new Set(skills.filter(({ isRegular }) => isRegular).map(({ file }) => file))
  const spoilt = new Set<string>()
  for (const { folder, entries } of trees) {
    for (const entry of entries.filter((file) => !regular.has(file))) {
      for (
        let parent = dirname(entry);
        parent.length >= folder.length && !spoilt.has(parent);
        parent = dirname(parent)
      ) {
        spoilt.add(parent)
      }
    }
  }
  const whole = trees.filter(({ folder, entries }) => entries.length > 0 && !spoilt.has(folder))
  const served = new Set(whole.flatMap(({ entries }) => entries))
  const rest = skills.filter(({ file }) => !served.has(file))
  const isDirect = ({ file, isRegular }: Skill): boolean => isRegular && !spoilt.has(dirname(file))
  return {
    folders: [...whole.map(({ folder }) => folder), ...rest.filter(isDirect).map(({ file }) => dirname(file))],
    irregular: rest.filter((skill) => !isDirect(skill)),
  }
}

const standInsFolder = (): string => join(userFolders().cache, "skills")
const KEPT_MS = 30 * 24 * 60 * 60 * 1000

/** Each edit of a skill leaves one behind. One that is still needed is made again. */
function removeOldStandIns(): void {
  for (const name of existsSync(standInsFolder()) ? readdirSync(standInsFolder()) : []) {
    const folder = join(standInsFolder(), name)
    const made = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0
    if (Date.now() - made > KEPT_MS) rmSync(folder, { recursive: true, force: true })
  }
}

/** A folder in the cache with a clean SKILL.md, and links to the skill's other files. */
function standIn({ name, description, body, file }: Skill, entries: string[]): string {
  const original = dirname(file)
  const text = `---\nname: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}\n---\n${body}\n`
  const hidden = entries.filter((entry) => entry.startsWith(original + sep))
  const key = shortHash([file, statSync(original).mtimeMs, ...hidden, text].join("\n"))
  const folder = join(standInsFolder(), key)
  if (existsSync(folder)) return folder
  const staged = `${folder}.${process.pid}`
  try {
    mirror(original, staged, hidden)
    writeFileSync(join(staged, "SKILL.md"), text, { flag: "wx" })
    renameSync(staged, folder)
  } catch (error) {
    // Another OpenCode may have been quicker.
    if (!existsSync(folder)) throw error
  } finally {
    rmSync(staged, { recursive: true, force: true })
  }
  return folder
}

function mirror(from: string, to: string, hidden: string[]): void {
  mkdirSync(to, { recursive: true })
  for (const name of readdirSync(from)) {
    const path = join(from, name)
    if (hidden.includes(path) || /^skill\.md$/i.test(name)) continue
    if (hidden.some((entry) => entry.startsWith(path + sep))) mirror(path, join(to, name), hidden)
    // Windows lets only some users make links.
    else if (process.platform === "win32") cpSync(path, join(to, name), { recursive: true })
    else symlinkSync(path, join(to, name))
  }
}
