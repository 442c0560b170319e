import { definePlugin, formatProblem } from "@opencode-kit/core"
import { loadSettings } from "./settings.ts"

export default definePlugin({
  name: "hierarchy-guard",
  setup(host) {
    for (const problem of loadSettings(host.directory).problems) host.notify(formatProblem(problem))
  },
})
