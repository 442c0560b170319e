import { defineCommand, runProgram } from "@opencode-kit/core"
import { version } from "../package.json"

void runProgram("tailshare", version, defineCommand({ summary: "Share local servers within your tailnet." }))
