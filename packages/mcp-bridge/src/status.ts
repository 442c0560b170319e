import { formatTable } from "@opencode-kit/core"
import { fetchWithCredential } from "./bearer.ts"
import { credentialStore } from "./credential.ts"
import { probe } from "./probe.ts"

/** Prints whether bridging would work now, and resolves to the same. */
export async function printStatus(endpoint: URL, asJson: boolean): Promise<boolean> {
  const problem = (await probe({ endpoint, isReadOnly: false }, fetchWithCredential(endpoint)))?.message
  const store = credentialStore(endpoint)
  const stored = store.read()
  const credential = stored && { file: store.file, scope: stored.scope, expiresAt: stored.expiresAt }
  const rows = [
    ["Endpoint", endpoint.href],
    ["Credential", credential?.file ?? "none"],
    ["Scope", credential?.scope],
    ["Expires", credential?.expiresAt],
    ["Server", problem ?? "ready"],
  ]
  const report = { endpoint: endpoint.href, ready: !problem, credential: credential ?? null, problem }
  console.log(asJson ? JSON.stringify(report, null, 2) : formatTable(rows.filter((row): row is string[] => !!row[1])))
  return !problem
}
