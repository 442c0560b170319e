import { mkdtempSync, rmSync } from "node:fs"
import { join } from "node:path"
import { isTurnedOff, offSwitch, projectFolders, UserError, withOpenProject } from "@opencode-kit/core"
import { REPORT_VARIABLE, readSnapshot, type Snapshot, snapshotFile } from "./snapshot.ts"

const NAME = "hierarchy-guard"
const POLL_MS = 50
/** Other plugins add their agents a moment after the first report. */
const QUIET_MS = 600
const REPORT_TIMEOUT_MS = 15_000

export interface ResolvedAgents extends Snapshot {
  /** False if OpenCode could not be started, and these are the agents of its last run. */
  isCurrent: boolean
}

export async function resolvedAgents(directory: string, program = "opencode"): Promise<ResolvedAgents> {
  if (isTurnedOff(NAME)) throw new UserError(`${offSwitch(NAME)} is set, so nothing is enforced. Unset it.`)
  const folder = mkdtempSync(join(process.getBuiltinModule("node:os").tmpdir(), `${NAME}-`))
  try {
    const file = join(folder, "agents.json")
    const env = { [REPORT_VARIABLE]: file }
    const current = await withOpenProject({ program, directory, env }, () => settledReport(file))
    if (current) return { ...current, isCurrent: true }
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
  for (const parent of projectFolders(directory)) {
    const last = readSnapshot(snapshotFile(parent))
    if (last) return { ...last, isCurrent: false }
  }
  throw new UserError(`Only OpenCode can resolve its agents, and "${program}" cannot be run. Name it with --opencode.`)
}

async function settledReport(file: string): Promise<Snapshot> {
  const deadline = Date.now() + REPORT_TIMEOUT_MS
  for (;;) {
    const report = readSnapshot(file)
    const isLate = Date.now() > deadline
    if (report && (isLate || Date.now() - Date.parse(report.time) > QUIET_MS)) return report
    if (isLate) throw new UserError(`OpenCode did not load ${NAME} here. Run "opencode-kit install ${NAME}".`)
    await new Promise((resolve) => setTimeout(resolve, POLL_MS))
  }
}
