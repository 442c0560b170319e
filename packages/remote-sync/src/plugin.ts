import { definePlugin, deliver, emptyCatalog } from "@opencode-kit/core"

export default definePlugin({
  name: "remote-sync",
  setup: (host) => void deliver(host, "git", emptyCatalog()),
})
