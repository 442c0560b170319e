import { join } from "node:path"
import { isRecord, type Policies, readJsonc, sha256, userFolders, writeAtomically } from "@opencode-kit/core"

/** Set by `guard explain` for an OpenCode of its own: the file that the plugin is to report to, at once. */
export const REPORT_VARIABLE = "HIERARCHY_GUARD_REPORT"

const VERSION = 1
const MAX_BYTES = 64 * 1024 * 1024

/** The agents as OpenCode resolved them. Only the host can do that, so the plugin keeps them for `guard explain`. */
export interface Snapshot extends Policies {
  time: string
}

/** Each version has its own folder, so none overwrites another's files. */
export function snapshotFile(directory: string): string {
  return join(userFolders().cache, "hierarchy-guard", `v${VERSION}`, `${sha256(directory).slice(0, 16)}.json`)
}

export function writeSnapshot(file: string, policies: Policies): void {
  writeAtomically(file, JSON.stringify({ version: VERSION, time: new Date().toISOString(), ...policies }), 0o600)
}

export function readSnapshot(file: string): Snapshot | undefined {
  const stored = readJsonc(file, MAX_BYTES)
  return isRecord(stored) && stored.version === VERSION ? (stored as unknown as Snapshot) : undefined
}
