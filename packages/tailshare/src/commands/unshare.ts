import { defineCommand } from "@opencode-kit/core"
import { prune, type Removal, unshare } from "../sharing/remove.ts"
import { linkTo } from "../tailscale/mapping.ts"
import { parseMount, parsePort } from "./arguments.ts"
import { needingTailscale, tell } from "./report.ts"

export const unshareCommand = defineCommand({
  summary: "Remove what tailshare shared for a local port or a path.",
  positionals: ["<port|path>"],
  options: {
    force: { type: "boolean", description: "Remove it even if tailshare did not make it" },
    port: { type: "string", value: "N", description: "Only the link with this port" },
  },
  examples: ["tailshare unshare 5173", "tailshare unshare /docs", "tailshare unshare / --port 8443 --force"],
  run({ force = false, port }, [word = ""]) {
    const subject = /^\d+$/.test(word) ? parsePort(word) : parseMount(word)
    const selection = { subject, force, port: port === undefined ? undefined : parsePort(port) }
    return needingTailscale(async () => report(await unshare(selection)))
  },
})

export const pruneCommand = defineCommand({
  summary: "Remove tailshare's own shares whose server is gone.",
  examples: ["tailshare prune"],
  run: () => needingTailscale(async () => report(await prune())),
})

function report({ removed, refusals }: Removal): number {
  for (const mapping of removed) console.log(`Removed ${linkTo(mapping)}`)
  for (const refusal of refusals) tell(refusal)
  if (removed.length + refusals.length === 0) tell("Nothing to remove.")
  return refusals.length > 0 ? 1 : 0
}
