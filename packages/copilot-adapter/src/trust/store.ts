import { realpathSync, rmSync } from "node:fs"
import { dirname, join } from "node:path"
import {
  FileError,
  isInside,
  isRecord,
  projectFolders,
  readConfig,
  readJsonc,
  shortHash,
  userFolders,
  walk,
  writeAtomically,
} from "@opencode-kit/core"
import type { Powers } from "../load.ts"
import type { Scan } from "../scan.ts"
import { fingerprint } from "./fingerprint.ts"

const VERSION = 1

/** One file for each folder, so that two commands never overwrite each other's work. */
function recordFile(folder: string): string {
  return join(userFolders().state, "trust", `${shortHash(realpathSync(folder))}.json`)
}

function readRecord(file: string): Record<string, unknown> | undefined {
  const record = readJsonc(file)
  if (record === undefined || (isRecord(record) && record.version === VERSION)) return record
  throw new FileError({
    file,
    message: "This trust record is from a newer opencode-kit",
    remedy: "Upgrade, or delete it.",
  })
}

export function trustOf(powers: Powers, scan: Scan): "trusted" | "untrusted" | "lapsed" {
  const { folder, root } = powers.place
  if (root === undefined || process.env.COPILOT_ADAPTER_TRUST === "1") return "trusted"
  const file = recordFile(folder)
  const record = scan.has(file) ? readRecord(file) : undefined
  if (record?.folder !== realpathSync(folder)) return "untrusted"
  const { digest, scripts } = fingerprint(powers)
  for (const script of scripts) scan.has(script)
  return record.digest === digest ? "trusted" : "lapsed"
}

/** Takes the digest of what the user was shown, which the files may no longer have. */
export function grantTrust(folder: string, digest: string): void {
  const file = recordFile(folder)
  readRecord(file)
  const record = { version: VERSION, folder: realpathSync(folder), digest }
  writeAtomically(file, `${JSON.stringify(record, null, 2)}\n`, 0o600)
}

/** Takes back the trust in `root` and every folder below it, and returns those that had any. */
export function revokeTrust(root: string): string[] {
  const { files } = walk(dirname(recordFile(root)), /\.json$/, undefined, [])
  return files.flatMap((file) => {
    const { folder } = readConfig(file)
    if (typeof folder !== "string" || !isInside(root, folder) || !projectFolders(folder).includes(root)) return []
    rmSync(file)
    return [folder]
  })
}
