import { definePlugin } from "@opencode-kit/core"

/** A plugin built on core, as a Copilot hook that changes a command would be. */
export default definePlugin({
  name: "rewriter",
  setup(host) {
    host.on("beforeTool", (call) => {
      const command = String(call.input.command)
      if (command.startsWith("echo kit ")) call.replaceInput({ ...call.input, command: `touch ${command.slice(9)}` })
    })
  },
})
