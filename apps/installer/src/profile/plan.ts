import { existsSync, lstatSync } from "node:fs"
import { dirname, resolve } from "node:path"
import { type Problem, printable, UserError, type UserFolders } from "@opencode-kit/core"
import { diffSettings } from "./diff.ts"
import { type Ledger, readLedger } from "./ledger.ts"
import { type PlannedLink, planLinks } from "./links.ts"
import { type LiveConfig, PRIVATE_MODE, readLiveConfig } from "./live-config.ts"
import { lossesOf } from "./losses.ts"
import { misspeltRules } from "./rules.ts"
import { merge, type Settings, toJson } from "./settings.ts"
import { baseOf, loadProfile, type Profile } from "./source.ts"

export interface Plan {
  profile: Profile
  ledger: Ledger
  config: {
    file: string
    /** `protect` keeps the content and sets mode 600. */
    action: "keep" | "create" | "update" | "protect"
    diff: string[]
  }
  links: PlannedLink[]
  losses: string[]
  notes: Problem[]
}

export interface Choice {
  from?: string | undefined
  role?: string | undefined
}

/** What `apply` would do. It writes nothing. */
export function planProfile({ from, role }: Choice, folders: UserFolders): Plan {
  const ledger = readLedger(folders)
  const profile = loadProfile(from ?? defaultProfile(ledger), role, folders)
  const [misspelt] = misspeltRules(profile.settings)
  if (misspelt !== undefined) {
    throw new UserError(`${profile.folder}: ${printable(misspelt)} is invalid. Write "allow", "ask" or "deny".`)
  }
  const live = readLiveConfig(folders, ledger.backups.at(-1)?.name)
  const current = live.settings ?? new Map()
  const inEffect = (settings: Settings): Settings => (live.beneath ? merge(live.beneath.settings, settings) : settings)
  const { links, problems } = planLinks(profile.folder, ledger, folders)
  const action = configAction(live, profile.settings)
  const isChanged = action === "create" || action === "update"
  return {
    profile,
    ledger,
    config: { file: live.file, action, diff: isChanged ? diffSettings(current, profile.settings) : [] },
    links,
    losses: isChanged ? lossesOf(inEffect(current), inEffect(profile.settings)) : [],
    notes: [...secondConfigNote(live), ...referenceNotes(profile.settings, live.file, links, folders), ...problems],
  }
}

/** The current folder if it is a profile, else the one that was applied last. */
export function defaultProfile(ledger: Ledger): string {
  return baseOf(".") ? "." : (ledger.profile ?? ".")
}

function configAction({ file, settings }: LiveConfig, wanted: Settings): Plan["config"]["action"] {
  if (!settings) return "create"
  if (toJson(settings) !== toJson(wanted)) return "update"
  const stats = lstatSync(file)
  const hasMode = process.platform !== "win32" && stats.isFile()
  return hasMode && (stats.mode & 0o777) !== PRIVATE_MODE ? "protect" : "keep"
}

function secondConfigNote({ beneath }: LiveConfig): Problem[] {
  if (!beneath) return []
  const message = "OpenCode loads this file too, and the profile does not manage it"
  return [{ severity: "note", file: beneath.file, message, remedy: "Move its settings into the profile." }]
}

/** OpenCode reads an unset variable as empty text, and fails on a missing file. */
function referenceNotes(settings: Settings, file: string, links: PlannedLink[], folders: UserFolders): Problem[] {
  const isThere = (name: string): boolean => {
    const path = resolve(
      dirname(file),
      name.replace(/^~(?=\/)/, () => folders.home),
    )
    const linked = (link: PlannedLink): boolean =>
      path.startsWith(link.path) && existsSync(link.target + path.slice(link.path.length))
    return existsSync(path) || links.some(linked)
  }
  const references = new Set(toJson(settings).match(/\{(?:env|file):[^{}"]+\}/g))
  return [...references].flatMap((reference): Problem[] => {
    const name = reference.slice(reference.indexOf(":") + 1, -1)
    const isVariable = reference.startsWith("{env:")
    if (isVariable ? process.env[name] !== undefined : isThere(name)) return []
    const remedy = `${isVariable ? "Set the variable" : "Create the file"} before you start OpenCode.`
    return [{ severity: "note", file, message: `${reference} refers to nothing here`, remedy }]
  })
}
