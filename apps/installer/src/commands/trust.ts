import { existsSync } from "node:fs"
import { relative } from "node:path"
import {
  describePowers,
  fingerprint,
  grantTrust,
  repositoryPowers,
  revokeTrust,
} from "@opencode-kit/copilot-adapter/kit"
import { defineCommand, formatTable, printable, projectRoot, UsageError } from "@opencode-kit/core"
import { dirOption, projectFolder } from "../project-folder.ts"

export const trust = defineCommand({
  summary: "Review a repository's Copilot hooks, MCP servers and allowed-tools, and let them take effect.",
  options: {
    dir: dirOption,
    yes: { type: "boolean", short: "y", description: "Trust what is shown without being asked" },
    revoke: { type: "boolean", description: "Take the trust back" },
  },
  examples: ["opencode-kit trust", "opencode-kit trust --dir ~/work/shop --revoke"],
  async run({ dir, yes, revoke }) {
    const directory = projectFolder(dir)
    if (revoke) {
      const revoked = revokeTrust(projectRoot(directory))
      console.log(revoked.map((folder) => `No longer trusted: ${folder}`).join("\n") || "Nothing here was trusted.")
      return 0
    }

    // Taken before the question, so that a change made while the user reads is not trusted.
    const reviewed = repositoryPowers(directory).map((powers) => ({ powers, ...fingerprint(powers) }))
    if (reviewed.length === 0) {
      console.log("Nothing here needs trust.")
      return 0
    }
    for (const { powers, scripts } of reviewed) {
      const { folder } = powers.place
      const existing = scripts.filter((file) => existsSync(file))
      console.log(`${printable(folder)}\n${formatTable(describePowers(powers), "  ")}`)
      if (existing.length > 0)
        console.log(`  Read these too: ${printable(existing.map((file) => relative(folder, file)).join(", "))}`)
    }
    if (!yes && !(await confirm())) return 1
    for (const { powers, digest } of reviewed) grantTrust(powers.place.folder, digest)
    console.log("Trusted, until any of this changes.")
    return 0
  },
})

async function confirm(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY)
    throw new UsageError("Nothing is trusted yet. Give --yes, or run this on a terminal.")
  const prompts = await import("@clack/prompts")
  return (
    (await prompts.confirm({
      message: "Let all this run with your rights?",
      initialValue: false,
      output: process.stderr,
    })) === true
  )
}
