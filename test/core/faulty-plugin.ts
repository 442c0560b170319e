import { definePlugin } from "@opencode-kit/core"

function fail(): never {
  throw new Error("on purpose")
}

export default definePlugin({
  name: "faulty",
  setup(host) {
    for (const name of [
      "system",
      "prompt",
      "beforeTool",
      "afterTool",
      "permission",
      "session",
      "shellEnv",
      "prose",
    ] as const)
      host.on(name, fail)
    fail()
  },
})
