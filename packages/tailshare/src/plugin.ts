import { definePlugin, RecentMap } from "@opencode-kit/core"
import { HINT } from "./agent/hint.ts"
import { provideCommand } from "./agent/shell-command.ts"
import { VITE_HOSTS, withHost } from "./agent/vite.ts"
import { Watch } from "./agent/watch.ts"
import { findLoopbackLinks } from "./links/find.ts"
import { linksInProse } from "./links/markdown.ts"
import { linkLines, localOnly, swapLinks } from "./links/rewrite.ts"

export default definePlugin({
  name: "tailshare",
  setup(host) {
    const watch = new Watch(host.log)
    // Even starting a process takes milliseconds, which loading should not pay.
    const firstProbe = setTimeout(() => watch.refresh())
    host.on("dispose", () => clearTimeout(firstProbe))

    // A hint that came or went in mid-session would void the provider's prompt cache.
    const hints = new RecentMap<string, Promise<string | undefined>>()
    host.on("system", (sessionId) => {
      const hint =
        hints.get(sessionId) ?? watch.refresh().then(() => (watch.machine && watch.hasCommand ? HINT : undefined))
      hints.set(sessionId, hint)
      return hint
    })

    host.on("shellEnv", (env) => ({
      ...(watch.hasCommand && provideCommand(env)),
      ...(watch.machine && { [VITE_HOSTS]: withHost(env[VITE_HOSTS], watch.machine.name) }),
    }))

    host.on("afterTool", async ({ tool }, result) => {
      if (tool !== "shell") return
      const { text } = result
      const links = [...findLoopbackLinks(text)]
      const resolve = links.length > 0 && (await watch.resolver())
      if (!resolve) return
      if (process.env.TAILSHARE_REWRITE?.toLowerCase() !== "inline") result.append(linkLines(links, resolve))
      else result.replace(swapLinks(text, links, (link) => resolve(link) ?? localOnly(link)))
    })

    host.on("prose", async (text) => {
      const links = linksInProse(text)
      const resolve = links.length > 0 && (await watch.resolver())
      return resolve ? swapLinks(text, links, resolve) : text
    })
  },
})
