import { defineCommand } from "@opencode-kit/core"

export const profile = defineCommand({ summary: "placeholder" })
