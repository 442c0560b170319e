import { constants, copyFileSync, existsSync, lstatSync, mkdirSync, realpathSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import { type Problem, UserError, type UserFolders, writeAtomically } from "@opencode-kit/core"
import { sshCommand } from "@opencode-kit/mcp-bridge/kit"
import { BASE_FILE, CREDENTIAL_FILES, type Entry, entriesOf, sharedEntries } from "./layout.ts"
import { readLiveConfig } from "./live-config.ts"
import { type Replace, redact, redactUrls, toWords } from "./redact.ts"
import { merge, parseSettings, readSettings, type Settings, section, toFileText } from "./settings.ts"
import { baseOf, DEFAULT_ROLE, SCHEMA } from "./source.ts"

const BEEPER_ROLE = "beeper-client"
const REBUILDABLE = /^(?:\.git|\.venv|\.DS_Store|node_modules|__pycache__)$/
const PRIVATE = /^\.env(?!\.(?:example|sample))(?:\.|$)|^\.(?:npmrc|netrc)$/i

type StarterFile = { name: string } & ({ text: string } | { source: string })

export interface Starter {
  folder: string
  /** The role that reproduces this machine. */
  role: string
  files: StarterFile[]
  /** Each variable that stands for a secret, and where the value is now. */
  variables: { name: string; file: string; place: string }[]
  notes: Problem[]
}

/** A profile of this machine's set-up. It writes nothing. */
export function planStarter(from: string, folders: UserFolders): Starter {
  const starter: Starter = { folder: resolve(from), role: DEFAULT_ROLE, files: [], variables: [], notes: [] }
  const live = readLiveConfig(folders)
  const base = withReferences(
    merge(SCHEMA, live.beneath?.settings ?? new Map(), live.settings ?? new Map()),
    live.file,
    starter,
  )
  const beeper = takeBeeper(base)
  if (beeper) starter.role = BEEPER_ROLE
  for (const entry of sharedEntries(folders.opencode)) addEntry(entry, [], starter)
  const ignored = [...CREDENTIAL_FILES, ".env", "node_modules/"].map((name) => `${name}\n`).join("")
  if (!existsSync(join(from, ".gitignore"))) starter.files.push({ name: ".gitignore", text: ignored })
  starter.files.push(
    { name: join("overlays", `${DEFAULT_ROLE}.json`), text: "{}\n" },
    { name: join("overlays", `${BEEPER_ROLE}.json`), text: toFileText(beeper ?? beeperTemplate()) },
    // Last, so that a folder that was cut short is no profile.
    { name: BASE_FILE, text: toFileText(base) },
  )
  const paths = starter.files.map(({ name }) => join(starter.folder, name))
  const taken = baseOf(from) ?? paths.find((path) => lstatSync(path, { throwIfNoEntry: false }))
  if (taken) throw new UserError(`${taken} exists already. Name a new folder with --from. Nothing was changed.`)
  return starter
}

export function writeStarter({ folder, files }: Starter): void {
  for (const file of files) {
    const path = join(folder, file.name)
    mkdirSync(dirname(path), { recursive: true })
    if ("text" in file) writeAtomically(path, file.text)
    else copyFileSync(file.source, path, constants.COPYFILE_EXCL)
  }
}

function addEntry({ name, path, isFolder }: Entry, ancestors: string[], starter: Starter): void {
  if (!isFolder) {
    const isSettings = dirname(name) === "." && name.endsWith(".json")
    starter.files.push(isSettings ? settingsFile(name, path, starter) : { name, source: path })
    return
  }
  const real = realpathSync(path)
  if (ancestors.includes(real)) return
  for (const child of entriesOf(path, REBUILDABLE)) {
    if (PRIVATE.test(child.name) || CREDENTIAL_FILES.includes(child.name.toLowerCase())) {
      starter.notes.push({
        severity: "note",
        file: child.path,
        message: "Left out, as it may hold secrets",
        remedy: "Set it up on each machine.",
      })
    } else addEntry({ ...child, name: join(name, child.name) }, [...ancestors, real], starter)
  }
}

/** Copied whole, with its comments, unless it holds a secret. */
function settingsFile(name: string, path: string, starter: Starter): StarterFile {
  const settings = readSettings(path) ?? new Map()
  const text = toFileText(
    name.startsWith("remote-config") ? withoutLogins(settings, path, starter) : withReferences(settings, path, starter),
  )
  return text === toFileText(settings) ? { name, source: path } : { name, text }
}

/** remote-sync fills in no references; it leaves authentication to Git. */
function withoutLogins(settings: Settings, file: string, starter: Starter): Settings {
  const text = toFileText(settings)
  const bare = redactUrls(text, [], () => "").replaceAll("://@", "://")
  if (bare !== text) {
    starter.notes.push({
      severity: "note",
      file,
      message: "The copy's URLs have no credentials",
      remedy: "Give them to a Git credential helper.",
    })
  }
  return parseSettings(bare, file)
}

function withReferences(settings: Settings, file: string, starter: Starter): Settings {
  const text = toFileText(settings)
  const replace: Replace = ({ path }) => {
    const stem = variableName(path)
    const isTaken = (name: string): boolean =>
      starter.variables.some((known) => known.name === name) || text.includes(`{env:${name}}`)
    let name = stem
    for (let number = 2; isTaken(name); number++) name = `${stem}_${number}`
    starter.variables.push({ name, file, place: path.join(".") })
    return `{env:${name}}`
  }
  return parseSettings(redactUrls(toFileText(redact(settings, replace)), ["url"], replace), file)
}

/** provider.openai.options.apiKey gives OPENAI_API_KEY, and mcp.github.environment.GITHUB_TOKEN gives GITHUB_TOKEN. */
function variableName(path: string[]): string {
  const structural = /^(?:mcp|servers|providers?|plugins?|options|settings|headers|env|environment|command|args)$/
  const words = path.filter((key) => !structural.test(key)).flatMap((key) => toWords(key).split("_"))
  const name = [...new Set(words)].filter(Boolean).join("_").toUpperCase()
  // A single word might be PATH or HOME, and a name cannot start with a digit.
  return /^[A-Z]\w*_/.test(name) ? name : `PROFILE_${name || "SECRET"}`
}

/** Moves the Beeper server out of `base`, as it belongs to some machines only. */
function takeBeeper(base: Settings): Settings | undefined {
  for (const path of [["mcp"], ["mcp", "servers"]]) {
    const server = section(base, ...path).get("beeper")
    if (server === undefined) continue
    section(base, ...path).delete("beeper")
    return path.reduceRight<Settings>((inner, key) => new Map([[key, inner]]), new Map([["beeper", server]]))
  }
  return undefined
}

/** In the 1.x shape, which both generations read. */
function beeperTemplate(): Settings {
  const command = sshCommand("HOST").map((word) => (word === "HOST" ? "{env:BEEPER_SSH_HOST}" : word))
  return parseSettings(JSON.stringify({ mcp: { beeper: { type: "local", command } } }), BEEPER_ROLE)
}
