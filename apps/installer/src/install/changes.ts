import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmdirSync, rmSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { formatTable, userFolders, writeAtomically } from "@opencode-kit/core"
import type { KitFile } from "./components.ts"
import { type Standing, standingOf } from "./seal.ts"

export interface Change {
  file: KitFile
  standing: Standing
  action: "install" | "upgrade" | "replace" | "remove" | "none" | "refuse"
}

const REASONS: Partial<Record<Standing, string>> = {
  edited: "has been edited",
  foreign: "was not put there by opencode-kit",
  newer: "is from a newer opencode-kit",
}

export function planInstall(file: KitFile, force: boolean): Change {
  const standing = standingOf(file)
  const usual = { absent: "install", current: "none", outdated: "upgrade" } as const
  return { file, standing, action: usual[standing as keyof typeof usual] ?? (force ? "replace" : "refuse") }
}

export function planRemoval(file: KitFile, force: boolean): Change {
  const standing = standingOf(file)
  if (standing === "absent") return { file, standing, action: "none" }
  return { file, standing, action: isUsers(standing) && !force ? "refuse" : "remove" }
}

function isUsers(standing: Standing): boolean {
  return standing === "edited" || standing === "foreign"
}

/** Makes the changes that are not refused, reports on all, and gives the exit code. */
export function carryOut(changes: Change[], isDryRun: boolean): number {
  const done = { install: "installed", upgrade: "upgraded", replace: "replaced", remove: "removed" }
  const rows: string[][] = []
  try {
    for (const change of changes) {
      const { file, standing, action } = change
      if (action === "none") rows.push([standing === "absent" ? "not installed" : "up to date", file.path])
      else if (action !== "refuse")
        rows.push(isDryRun ? [`would ${action}`, file.path] : [done[action], file.path, apply(change)])
    }
  } finally {
    if (rows.length > 0) console.log(formatTable(rows))
  }
  const refused = changes.filter(({ action }) => action === "refuse")
  for (const { file, standing } of refused) {
    console.error(`${file.path} ${REASONS[standing]}, so it stays. With --force it is backed up first.`)
  }
  return refused.length > 0 ? 1 : 0
}

/** Returns a remark for the report. */
function apply({ file, standing, action }: Change): string {
  const backup = isUsers(standing) ? backUp(file.path) : undefined
  if (action === "remove" || standing === "foreign") rmSync(file.path, { recursive: true })
  if (action === "remove") removeEmptySkillFolder(file.path)
  else writeAtomically(file.path, file.content)
  if (action !== "remove" && file.isCommand) chmodSync(file.path, 0o755)
  return backup ? `(backup: ${backup})` : ""
}

function backUp(path: string): string {
  const backups = join(userFolders().state, "replaced")
  mkdirSync(backups, { recursive: true, mode: 0o700 })
  const copy = join(mkdtempSync(join(backups, `${new Date().toISOString().slice(0, 10)}-`)), basename(path))
  cpSync(path, copy, { recursive: true })
  return copy
}

function removeEmptySkillFolder(path: string): void {
  try {
    if (basename(path) === "SKILL.md") rmdirSync(dirname(path))
  } catch {
    // The user keeps files of their own in it.
  }
}
