import { type Inspection, isTurnedOff, problemFrom } from "@opencode-kit/core"
import { HINT } from "./agent/hint.ts"
import { readLedger, stateFolder } from "./sharing/ledger.ts"
import { NO_MAGIC_DNS, readMachineSync } from "./tailscale/machine.ts"
import { Unavailable } from "./tailscale/run.ts"

/** Whether the plugin acts. That depends on the machine alone, and takes one `tailscale status`. */
export function inspect(_directory: string): Inspection {
  const inspection: Inspection = { items: [], problems: [] }
  if (isTurnedOff("tailshare")) return inspection
  try {
    readLedger()
  } catch (error) {
    inspection.problems.push(problemFrom(error, stateFolder()))
  }
  try {
    const { name, hasMagicDns } = readMachineSync()
    if (!hasMagicDns) throw new Unavailable(NO_MAGIC_DNS)
    inspection.items.push({ kind: "hint", name: "tailshare", source: name, promptBytes: Buffer.byteLength(HINT) })
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error
    const remedy = "The plugin does nothing until Tailscale works."
    inspection.problems.push({ severity: "note", file: "tailscale", message: error.message, remedy })
  }
  return inspection
}
