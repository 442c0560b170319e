import { join } from "node:path"
import { exclusively, FileError, readText, userFolders, writeAtomically } from "@opencode-kit/core"
import * as v from "valibot"
import { isSameMapping, type Mapping } from "../tailscale/mapping.ts"
import type { ServeConfig } from "../tailscale/serve-config.ts"

const Ledger = v.object({
  version: v.literal(1),
  mappings: v.array(
    v.object({
      scheme: v.picklist(["https", "http"]),
      host: v.string(),
      port: v.number(),
      mount: v.string(),
      target: v.string(),
    }),
  ),
})

export function stateFolder(): string {
  return join(userFolders().state, "tailshare")
}

/** Tailscale guards one call, but not a look followed by a change. */
export function withLock<Result>(work: () => Promise<Result>): Promise<Result> {
  return exclusively(stateFolder(), "tailshare", work)
}

/** The mappings that tailshare made. Tailscale itself keeps no record of who made one. */
export function readLedger(): Mapping[] {
  const file = ledgerFile()
  const text = readText(file)
  if (text === undefined) return []
  const ledger = v.safeParse(v.pipe(v.string(), v.parseJson(), Ledger), text)
  if (ledger.success) return ledger.output.mappings
  throw new FileError({
    file,
    message: "This record of shares is damaged, or from a newer tailshare",
    remedy: "Update tailshare, or delete the file: earlier shares then need `unshare --force`.",
  })
}

/** Drops what is gone or was changed by someone else, but not what belongs to another account's name for this machine. */
export function stillOurs(ledger: Mapping[], config: ServeConfig, host: string): Mapping[] {
  return ledger.filter((own) => own.host !== host || includes(config.mappings, own))
}

export function writeLedger(mappings: Mapping[]): void {
  writeAtomically(ledgerFile(), `${JSON.stringify({ version: 1, mappings }, null, 2)}\n`, 0o600)
}

export function includes(mappings: Mapping[], wanted: Mapping): boolean {
  return mappings.some((mapping) => isSameMapping(mapping, wanted))
}

function ledgerFile(): string {
  return join(stateFolder(), "ledger.json")
}
