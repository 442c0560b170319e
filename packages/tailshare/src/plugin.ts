import { definePlugin } from "@opencode-kit/core"

export default definePlugin({ name: "tailshare", setup() {} })
