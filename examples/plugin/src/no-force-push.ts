import { definePlugin, Refusal } from "@opencode-kit/core"

export default definePlugin({
  name: "no-force-push",
  setup(host) {
    host.on("system", () => "Never force-push.")
    host.on("beforeTool", ({ tool, input }) => {
      if (tool !== "shell" || !/\bgit push\b.*(--force|-f\b)/.test(String(input.command))) return
      host.log("Refused a force-push")
      throw new Refusal("Open a pull request instead.")
    })
  },
})
