import { existsSync, realpathSync } from "node:fs"
import { editJsonc, printable, readText, UserError, type UserFolders, writeAtomically } from "@opencode-kit/core"
import { type Ledger, type Link, withFoldersFor, writeLedger } from "./ledger.ts"
import { changeLinks, isInPlace } from "./links.ts"
import { PRIVATE_MODE, replaceConfig, takeSnapshot } from "./live-config.ts"
import type { Plan } from "./plan.ts"
import { readSettings, toFileText } from "./settings.ts"
import { hostFile, isTemporaryWorktree } from "./source.ts"

/** Throws what `apply` must not go past. */
export function refuseUnsafe({ profile, config, losses }: Plan, force: boolean): void {
  if (isTemporaryWorktree(profile.folder)) {
    throw new UserError(
      `${profile.folder} is a temporary Git worktree, and links into it would break when it goes. ` +
        'Apply from the main clone, or keep it with "git worktree lock". Nothing was changed.',
    )
  }
  if (config.action !== "keep") takeSnapshot(config.file)
  if (losses.length === 0 || force) return
  throw new UserError(
    [
      `Role "${profile.role}" would drop from ${config.file}:`,
      ...losses.map((loss) => `  ${printable(loss)}`),
      "Add these to the profile, choose another --role, or pass --force. Nothing was changed.",
    ].join("\n"),
  )
}

/** Each step is recorded before it is taken, so `restore` and `unlink` can undo a run that was cut short. */
export function applyPlan({ profile, ledger: before, config, links }: Plan, folders: UserFolders): Ledger {
  const added = links
    .filter(({ action }) => action === "link" || action === "relink")
    .map(({ path, target }): Link => ({ path, target }))
  const kept = before.links.filter(isInPlace)
  let ledger = withFoldersFor(
    { ...before, profile: profile.folder, links: [...kept, ...added] },
    added.map(({ path }) => path),
  )
  if (config.action !== "keep") {
    const current = config.action === "protect" ? takeSnapshot(config.file)?.bytes : undefined
    const bytes = current ?? Buffer.from(toFileText(profile.settings))
    ledger = replaceConfig(config.file, { bytes, mode: PRIVATE_MODE }, ledger, folders)
  } else if (JSON.stringify(ledger) !== JSON.stringify(before)) writeLedger(folders, ledger)
  changeLinks(links)
  return ledger
}

/** The step that makes `role` this machine's. It is prepared early, so that a broken host.json stops everything. */
export function prepareRole(role: string, folders: UserFolders): () => void {
  const file = hostFile(folders)
  if (readSettings(file)?.get("role") === role) return () => {}
  const text = editJsonc(readText(file) ?? "{}\n", ["role"], role)
  return () => writeAtomically(existsSync(file) ? realpathSync(file) : file, text, PRIVATE_MODE)
}
