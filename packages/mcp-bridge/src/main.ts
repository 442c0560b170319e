import { defineCommand, runProgram } from "@opencode-kit/core"
import { version } from "../package.json"

void runProgram(
  "opencode-mcp-bridge",
  version,
  defineCommand({ summary: "Speak MCP on stdio and forward it over HTTP." }),
)
