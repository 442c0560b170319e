import { resolve } from "node:path"
import { exclusively, formatTable, printable, type UserFolders } from "@opencode-kit/core"
import { applyPlan, prepareRole, refuseUnsafe } from "./apply.ts"
import { planStarter, writeStarter } from "./init.ts"
import { type Backup, readLedger, stateFolder } from "./ledger.ts"
import { backupPath } from "./live-config.ts"
import { type Choice, defaultProfile, planProfile } from "./plan.ts"
import { count, hasDrift, linkNote, planData, planLines, warn } from "./report.ts"
import { scanSecrets } from "./secrets.ts"
import { removeLinks, restoreConfig } from "./undo.ts"

export interface Request extends Choice {
  force: boolean
  dryRun: boolean
  folders: UserFolders
}

/** `data` is printed with `--json`, and `lines` otherwise. */
export interface Outcome {
  code: number
  data: object
  lines: string[]
}

/** Of two runs that change the machine at once, one would drop the other's backups and links from the ledger. */
export function oneAtATime(action: (request: Request) => Outcome): (request: Request) => Outcome | Promise<Outcome> {
  return (request) =>
    request.dryRun
      ? action(request)
      : exclusively(stateFolder(request.folders), "profile command", () => action(request))
}

export function check(request: Request): Outcome {
  const plan = planProfile(request, request.folders)
  warn([...plan.notes, ...plan.links.filter(({ action }) => action === "skip").flatMap(linkNote)])
  const losses = plan.losses.map((loss) => printable(`apply needs --force to drop ${loss}`))
  const verdict = `${hasDrift(plan) ? "Drift" : "No drift"} from ${plan.profile.folder}, role "${plan.profile.role}".`
  return { code: hasDrift(plan) ? 1 : 0, data: planData(plan), lines: [...planLines(plan), ...losses, verdict] }
}

export function apply(request: Request): Outcome {
  const { role, force, dryRun, folders } = request
  const plan = planProfile(request, folders)
  refuseUnsafe(plan, force)
  const rememberRole = role === undefined ? undefined : prepareRole(role, folders)
  warn([...plan.notes, ...plan.links.flatMap(linkNote)])
  if (dryRun) return { code: 0, data: planData(plan), lines: planLines(plan) }
  const { backups } = applyPlan(plan, folders)
  rememberRole?.()
  const backup = plan.config.action === "keep" ? undefined : pathOf(backups.at(-1), folders)
  const verdict = `${hasDrift(plan) ? "Applied" : "Nothing to change for"} ${plan.profile.folder}, role "${plan.profile.role}".`
  const lines = [...planLines(plan), ...(backup ? [`The previous config is in ${backup}`] : []), verdict]
  return { code: 0, data: { ...planData(plan), backup }, lines }
}

export function unlink({ from, dryRun, folders }: Request): Outcome {
  const links = removeLinks(from, dryRun, folders)
  const lines = links.map(({ path }) => printable(`unlink ${path}`))
  return { code: 0, data: { links }, lines: dryRun ? lines : [...lines, `Removed ${count(links.length, "link")}.`] }
}

export function restore({ dryRun, folders }: Request): Outcome {
  const { file, restored, saved } = restoreConfig(dryRun, folders)
  const [source, backup] = [pathOf(restored, folders), pathOf(saved, folders)]
  const step = source ? `restore ${file} from ${source}` : `remove ${file}, as there was no config before`
  return {
    code: 0,
    data: { file, source, backup },
    lines: [step, ...(backup ? [`The previous config is in ${backup}`] : [])],
  }
}

export function init({ from = ".", dryRun, folders }: Request): Outcome {
  const starter = planStarter(from, folders)
  const { folder, role, variables, notes } = starter
  if (!dryRun) writeStarter(starter)
  warn(notes)
  const files = starter.files.map(({ name }) => name)
  const table = formatTable(
    variables.map(({ name, file, place }) => [name, `${place} in ${file}`]),
    "  ",
  )
  const lines = [
    ...files.map((name) => printable(`write ${name}`)),
    ...(variables.length > 0
      ? ["Before you apply it, set these variables to the values that they replace:", table]
      : []),
    ...(dryRun
      ? []
      : [`Started ${folder}; this machine's role is "${role}". After "git add", run "opencode-kit profile secrets".`]),
  ]
  return { code: 0, data: { folder, role, files, variables, notes }, lines }
}

export async function secrets({ from, folders }: Request): Promise<Outcome> {
  const folder = from ?? defaultProfile(readLedger(folders))
  const { scanned, findings } = await scanSecrets(folder)
  const lines = findings.map(({ file, line, what }) => printable(`${file}${line ? `:${line}` : ""}: ${what}`))
  const verdict = `${count(findings.length, "finding")} in ${count(scanned, "tracked file")} of ${resolve(folder)}.`
  return { code: findings.length > 0 ? 1 : 0, data: { scanned, findings }, lines: [...lines, verdict] }
}

function pathOf(backup: Backup | undefined, folders: UserFolders): string | undefined {
  return backup?.saved && backupPath(backup.saved.copy, folders)
}
