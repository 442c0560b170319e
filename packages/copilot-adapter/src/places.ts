import { readdirSync } from "node:fs"
import { delimiter, join, resolve } from "node:path"
import { isFolder, isInside, isRecord, ownSkillFolders, projectFolders, userFolders } from "@opencode-kit/core"
import type { Scan } from "./scan.ts"

/** A folder with Copilot files of its own: one level of the repository, or the user's personal folder. */
export interface Place {
  /** What its relative paths start from. */
  folder: string
  /** The repository, which nothing may lead out of. Personal files have none, and need no trust. */
  root: string | undefined
  mainInstructions: string | undefined
  locations: Record<Kind, string[]>
  /** Files that may hold `hooks` among other settings. */
  settings: string[]
  mcpFiles: string[]
}

type Kind = "instructions" | "prompts" | "agents" | "skills" | "hooks"

const SETTING_KINDS: [setting: string, kind: Kind][] = [
  ["chat.instructionsFilesLocations", "instructions"],
  ["chat.promptFilesLocations", "prompts"],
  ["chat.agentFilesLocations", "agents"],
  ["chat.modeFilesLocations", "agents"],
  ["chat.agentSkillsLocations", "skills"],
  ["chat.hookFilesLocations", "hooks"],
]

/** Nearest first, personal files last. */
export function findPlaces(directory: string, scan: Scan): Place[] {
  const folders = projectFolders(directory)
  const root = folders.at(-1) ?? directory
  return [...folders.map((folder) => repositoryPlace(folder, root, directory, scan)), personalPlace(directory, scan)]
}

function repositoryPlace(folder: string, root: string, directory: string, scan: Scan): Place {
  const [github, claude, vscode] = [".github", ".claude", ".vscode"].map((name) =>
    pathsIn(join(folder, name), scan),
  ) as [Paths, Paths, Paths]
  const place: Place = {
    folder,
    root,
    mainInstructions: github("copilot-instructions.md")[0],
    locations: {
      instructions: github("instructions"),
      prompts: github("prompts"),
      agents: [...github("agents", "chatmodes"), ...claude("agents")],
      skills: github("skills"),
      hooks: github("hooks"),
    },
    settings: [
      ...github("copilot/settings.json", "copilot/settings.local.json"),
      ...claude("settings.json", "settings.local.json"),
    ],
    mcpFiles: [...vscode("mcp.json"), join(folder, ".mcp.json"), ...github("mcp.json")],
  }
  for (const file of vscode("settings.json")) applySettings(place, file, directory, scan)
  return place
}

function personalPlace(directory: string, scan: Scan): Place {
  const home = pathsIn(resolve(process.env.COPILOT_HOME || join(userFolders().home, ".copilot")), scan)
  const skillFolders = process.env.COPILOT_SKILLS_DIRS?.split(new RegExp(`[,${delimiter}]`)).filter(Boolean) ?? []
  return {
    folder: directory,
    root: undefined,
    mainInstructions: home("copilot-instructions.md")[0],
    locations: {
      instructions: home("instructions"),
      prompts: home("prompts"),
      agents: home("agents"),
      skills: [...home("skills"), ...skillFolders.map((folder) => resolve(directory, folder))],
      hooks: home("hooks"),
    },
    settings: home("settings.json"),
    mcpFiles: home("mcp-config.json"),
  }
}

type Paths = (...names: string[]) => string[]

/** Finds names in any letter case, as Windows and macOS do. A folder that is absent settles all that could be in it. */
function pathsIn(folder: string, scan: Scan): Paths {
  if (!scan.has(folder) || !isFolder(folder)) return () => []
  const entries = scan.attempt(folder, () => readdirSync(folder)) ?? []
  const spelt = (name: string): string =>
    entries.includes(name) ? name : (entries.find((entry) => entry.toLowerCase() === name) ?? name)
  return (...names) => names.map((name) => join(folder, spelt(name)))
}

/** VS Code's `chat.*Locations` map paths to true, which adds one, or false, which drops a default. */
function applySettings(place: Place, file: string, directory: string, scan: Scan): void {
  const settings = scan.json(file, place.root) ?? {}
  for (const [setting, kind] of SETTING_KINDS) {
    const value = settings[setting]
    const switches = Array.isArray(value)
      ? value.map((path) => [String(path), true] as const)
      : Object.entries(isRecord(value) ? value : {})
    for (const [written, isOn] of switches) {
      // A trailing glob adds nothing: every location is searched in depth.
      const path = resolve(place.folder, written.replaceAll("\\", "/").replace(/(\/\*\*)*(\/\*[^/]*)?\/?$/, ""))
      const isSetting = place.settings.includes(path)
      if (isOn === false) {
        place.locations[kind] = place.locations[kind].filter((known) => known !== path)
        place.settings = place.settings.filter((known) => known !== path)
      } else if (written.startsWith("~/.copilot") || isSetting || ownSkillFolders(directory).includes(path)) continue
      else if (
        written.startsWith("~") ||
        (written.includes("*/") && path.includes("*")) ||
        !isInside(place.root ?? path, path)
      ) {
        const message = `"${written}" in ${setting} is not a folder inside the repository, so it is not read`
        scan.report("note", file, message, "Keep personal files in ~/.copilot.")
      } else if (!place.locations[kind].includes(path)) place.locations[kind].push(path)
    }
  }
}
