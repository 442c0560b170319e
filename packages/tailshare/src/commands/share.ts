import { type Command, defineCommand } from "@opencode-kit/core"
import type { Wish } from "../sharing/placement.ts"
import { preview, share, type Tell } from "../sharing/share.ts"
import { PLACE_OPTIONS, parseWish } from "./arguments.ts"
import { needingTailscale, tell } from "./report.ts"

export const shareCommand = linkCommand("Share a local port within the tailnet, and print its link.", share, [
  "tailshare share 5173",
  "tailshare share 5173 --qr",
  "tailshare share 8000 --path /docs",
  "tailshare share 3000 --port 9443",
])

export const urlCommand = linkCommand("Print a local port's link, and change nothing.", preview, [
  "tailshare url 5173",
  "tailshare url 8000 --path /docs",
])

function linkCommand(
  summary: string,
  linkFor: (wish: Wish, tell: Tell) => Promise<string>,
  examples: string[],
): Command {
  return defineCommand({
    summary,
    positionals: ["<port>"],
    options: { ...PLACE_OPTIONS, qr: { type: "boolean", description: "Draw the link on stderr, for a phone" } },
    examples,
    async run(options, [localPort]) {
      const wish = parseWish(options, localPort)
      const status = await needingTailscale(async () => {
        const link = await linkFor(wish, tell)
        if (options.qr) console.error(await drawCode(link))
        console.log(link)
        return 0
      }, `http://127.0.0.1:${wish.localPort}`)
      if (status !== 0) tell("This link opens on this machine only.")
      return status
    },
  })
}

async function drawCode(link: string): Promise<string> {
  const { renderUnicodeCompact } = await import("uqr")
  const code = renderUnicodeCompact(link, { border: 2 })
  // The blocks are the code's light parts, so on a light terminal it would come out as a negative.
  return process.stderr.isTTY && !process.env.NO_COLOR ? code.replace(/.+/g, "\x1b[97;40m$&\x1b[0m") : code
}
