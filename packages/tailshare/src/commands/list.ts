import { defineCommand } from "@opencode-kit/core"
import { readMachine } from "../tailscale/machine.ts"
import { outputOf, runTailscale } from "../tailscale/run.ts"
import { needingTailscale } from "./report.ts"

export const listCommand = defineCommand({
  summary: "Show what this machine serves, as `tailscale serve status` does.",
  options: { json: { type: "boolean", description: "Print Tailscale's serve config" } },
  examples: ["tailshare list", "tailshare list --json"],
  run: ({ json }) =>
    needingTailscale(async () => {
      // A stopped Tailscale still lists its mappings, though none of them answers.
      const [outcome] = await Promise.all([
        runTailscale(["serve", "status", ...(json ? ["--json"] : [])]),
        readMachine(),
      ])
      process.stdout.write(outputOf(outcome))
      return 0
    }),
})
