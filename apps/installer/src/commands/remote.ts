import { defineCommand, subcommands } from "@opencode-kit/core"
import { add, remove } from "../remote/entries.ts"
import { list, prune } from "../remote/list.ts"
import { diff, outdated } from "../remote/review.ts"
import { lock, sync, update } from "../remote/sync.ts"

export const remote = defineCommand({
  summary: "Manage the Git sources that the remote-sync plugin loads.",
  examples: [
    "opencode-kit remote add my-team/agent-setup",
    "opencode-kit remote lock",
    "opencode-kit remote diff",
    "opencode-kit remote update",
  ],
  subcommands: subcommands({ add, remove, list, sync, lock, outdated, diff, update, prune }),
})
