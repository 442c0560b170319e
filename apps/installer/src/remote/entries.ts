import { isAbsolute, join, relative, sep } from "node:path"
import { defineCommand, isFolder, projectRoot, splitList, UsageError, UserError, userFolders } from "@opencode-kit/core"
import {
  type Address,
  CONFIG_NAME,
  type ConfigPlace,
  type Entry,
  editConfig,
  isSameOrigin,
  KINDS,
  labelOf,
  openProject,
  parseAddress,
  settle,
  withEntry,
  withoutEntry,
} from "@opencode-kit/remote-sync/kit"
import { COMMON_OPTIONS, configPlace, currentProject, sound, statesNamed } from "./project.ts"
import { report } from "./report.ts"
import { alignLock, refreshAll } from "./sync.ts"

const filterOption = (description: string) => ({ type: "string", value: "NAMES", description }) as const

export const add = defineCommand({
  summary: "Fetch a source, and add it to the config",
  positionals: ["<source>"],
  options: {
    ref: { type: "string", value: "REF", description: "A branch, tag or commit" },
    path: { type: "string", value: "DIR", description: "The folder inside the repository to use" },
    skills: filterOption("Only these skills: names or globs, with commas"),
    agents: filterOption("Only these agents"),
    commands: filterOption("Only these commands"),
    instructions: filterOption("Only these instructions"),
    plugins: filterOption('Let these plugins run; "*" for all'),
    shell: { type: "boolean", description: "Let its commands run shell code" },
    ...COMMON_OPTIONS,
  },
  examples: [
    "opencode-kit remote add my-team/agent-setup#v2",
    "opencode-kit remote add https://github.com/anthropics/skills/tree/main/skills/pdf",
    'opencode-kit remote add git@example.com:team/setup.git --skills "review,test-*" --global',
    "opencode-kit remote add file://../my-skills",
  ],
  async run({ ref, path, shell, global, json, ...filters }, [written = ""]) {
    const place = placeToAddTo(global)
    const project = sound(openProject(place))
    const entry: Entry = { url: urlToStore(written, place, global), ref, path, shell }
    for (const kind of KINDS) entry[kind] = filterFrom(filters[kind])
    const address = parseAddress(entry, place.base)
    if (project.states.some(({ source }) => isSameOrigin(source, address))) {
      throw new UserError(`${labelOf(address)} is already in ${place.file}.`)
    }
    if (address.isFolder && project.config.isLinking) checkFolder(address)
    else {
      const [outcome] = await refreshAll(project, [address])
      if (outcome?.failure) throw new UserError(`${labelOf(address)} is not added: ${outcome.failure}`)
    }
    const hidden = configPlace(global)?.file
    editConfig(place.file, (text) => withEntry(text, entry))
    if (project.pins) alignLock(sound(openProject(place)))
    console.error(`Added to ${place.file}.`)
    if (hidden && hidden !== place.file) console.error(`This project no longer uses the sources in ${hidden}.`)
    return report(settle(place), { json, isShown: ({ source }) => isSameOrigin(source, address) })
  },
})

export const remove = defineCommand({
  summary: "Take a source out of the config",
  positionals: ["<source>"],
  options: COMMON_OPTIONS,
  examples: ["opencode-kit remote remove agent-setup", "opencode-kit remote remove my-team/agent-setup#v2"],
  run({ global, json }, [name = ""]) {
    const project = sound(currentProject(global))
    const { config } = project
    const sources = statesNamed(project, [name]).map(({ source }) => source)
    const labels = [...new Set(sources.map(labelOf))]
    if (labels.length > 1) throw new UsageError(`That fits several sources. Name one of: ${labels.join(", ")}.`)
    editConfig(config.file, (text) => sources.reduceRight((rest, { position }) => withoutEntry(rest, position), text))
    if (project.pins) alignLock(sound(openProject(config)))
    settle(config)
    console.log(
      json ? JSON.stringify({ config: config.file, removed: labels[0] }) : `Removed ${labels[0]} from ${config.file}.`,
    )
    return 0
  },
})

/** The project's config, or where it would be. */
function placeToAddTo(isGlobal: boolean | undefined): ConfigPlace {
  const [directory, global] = [process.cwd(), configPlace(true)]
  if (isGlobal) return global ?? { file: join(userFolders().opencode, CONFIG_NAME), base: directory }
  const found = configPlace(false)
  const base = projectRoot(directory)
  return found && found.file !== global?.file ? found : { file: join(base, ".opencode", CONFIG_NAME), base }
}

/** A path is typed from the working folder, but read from the project's, or for the global config from anywhere. */
function urlToStore(written: string, { base }: ConfigPlace, isGlobal: boolean | undefined): string {
  const address = parseAddress({ url: written }, process.cwd())
  const { url, location } = address
  if (!isAbsolute(location)) {
    // A name alone may be a token too, if it is as long as one.
    const hasSecret = location.replace(/\/\/[^/:@]{1,19}@/, "//").replace(/\/+$/, "").length > url.length
    if (hasSecret)
      throw new UserError("The URL holds a credential, which is never written. Give it to a Git credential helper.")
    return written
  }
  if (/^(file:\/\/)?([~/]|[a-z]:)/i.test(written)) return written
  const path = isGlobal ? location : `./${relative(base, location)}`.replaceAll(sep, "/").replace(/^\.\/(?=\.\.)/, "")
  return address.isFolder ? `file://${path}` : path + (/#.*/.exec(written)?.[0] ?? "")
}

function checkFolder({ location, path = "" }: Address): void {
  if (!isFolder(join(location, path))) throw new UserError(`There is no folder ${join(location, path)}.`)
}

function filterFrom(names: string | undefined): Entry["skills"] {
  if (names === undefined || names === "*") return names
  return { include: splitList(names) }
}
