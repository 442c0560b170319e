import { defineCommand, runProgram } from "@opencode-kit/core"
import { version } from "../package.json"

const program = defineCommand({
  summary: "Small plugins for OpenCode 1.x and 2.x.",
  subcommands: {
    profile: {
      summary: "Set this machine up from a profile folder",
      load: async () => (await import("./commands/profile.ts")).profile,
    },
    bridge: {
      summary: "Reach an MCP server on another machine over SSH",
      load: async () => (await import("./commands/bridge.ts")).bridge,
    },
  },
})

void runProgram("opencode-kit", version, program)
