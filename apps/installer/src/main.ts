import { defineCommand, runProgram } from "@opencode-kit/core"
import { version } from "../package.json"

const program = defineCommand({
  summary: "Small plugins for OpenCode 1.x and 2.x.",
  examples: [
    "opencode-kit install copilot-adapter",
    "opencode-kit remote add my-team/agent-setup",
    "opencode-kit doctor",
  ],
  subcommands: {
    install: {
      summary: "Copy plugins into a project or OpenCode's global folder",
      load: async () => (await import("./commands/install.ts")).install,
    },
    uninstall: {
      summary: "Remove them again",
      load: async () => (await import("./commands/install.ts")).uninstall,
    },
    doctor: {
      summary: "Show what loads here, and every problem",
      load: async () => (await import("./commands/doctor.ts")).doctor,
    },
    trust: {
      summary: "Let a repository's Copilot hooks and MCP servers run",
      load: async () => (await import("./commands/trust.ts")).trust,
    },
    remote: {
      summary: "Manage the Git sources of remote-sync",
      load: async () => (await import("./commands/remote.ts")).remote,
    },
    guard: {
      summary: "See what hierarchy-guard refuses, and why",
      load: async () => (await import("./commands/guard.ts")).guard,
    },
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
