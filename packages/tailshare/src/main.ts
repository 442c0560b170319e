import { defineCommand, runProgram, subcommands } from "@opencode-kit/core"
import { version } from "../package.json"
import { checkCommand } from "./commands/check.ts"
import { listCommand } from "./commands/list.ts"
import { shareCommand, urlCommand } from "./commands/share.ts"
import { pruneCommand, unshareCommand } from "./commands/unshare.ts"

const tailshare = defineCommand({
  summary: "Give a local server a link that opens on any device in your tailnet.",
  subcommands: subcommands({
    share: shareCommand,
    url: urlCommand,
    list: listCommand,
    unshare: unshareCommand,
    prune: pruneCommand,
    check: checkCommand,
  }),
  examples: ["tailshare share 5173 --qr", "tailshare list", "tailshare unshare 5173"],
})

void runProgram("tailshare", version, tailshare)
