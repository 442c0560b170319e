import { defineCommand } from "@opencode-kit/core"

export const bridge = defineCommand({ summary: "placeholder" })
