import { definePlugin, deliver, type Host, messageOf } from "@opencode-kit/core"
import { type Active, activate } from "./activate.ts"
import { createApprovals } from "./approvals.ts"
import { createRunner } from "./hooks/runner.ts"
import { runSessionHooks } from "./hooks/session-events.ts"
import { runToolHooks } from "./hooks/tool-events.ts"
import { changeDetector, poll } from "./live.ts"
import { loadProject } from "./load.ts"
import type { Scan } from "./scan.ts"

export default definePlugin({
  name: "copilot-adapter",
  setup(host) {
    let loaded = load(host)
    let hasHandlers = false
    const current = (): Active => loaded.active

    function refresh(): Active {
      try {
        if (!loaded.hasChanged()) return current()
        const before = current()
        loaded = load(host, before)
        // Other programs write in these folders too, and the host need not hear of that.
        if (JSON.stringify(current().catalog) !== JSON.stringify(before.catalog)) publish(current().catalog)
        addHandlers()
      } catch (error) {
        host.log(`reloading failed: ${messageOf(error)}`)
      }
      return current()
    }

    // A project with no hooks and no `allowed-tools` pays nothing on its tool calls.
    function addHandlers(): void {
      if (hasHandlers || current().hooks.length + current().approvingSkills.length === 0) return
      hasHandlers = true
      const runner = createRunner(host, current, refresh)
      runToolHooks(host, runner, createApprovals(host, current))
      runSessionHooks(host, runner)
    }

    // First among the handlers, so that the others see the files as they are now.
    host.on("prompt", () => void refresh())
    const publish = deliver(host, "project", current().catalog)
    addHandlers()
    // 2.x shows new agents and commands without waiting for a prompt.
    if (host.generation === 2)
      host.on(
        "dispose",
        poll(refresh, () => loaded.scan),
      )
  },
})

function load(host: Host, before?: Active): { active: Active; scan: Scan; hasChanged: () => boolean } {
  const project = loadProject(host.directory)
  const active = activate(project)
  const summary = counts(active)
  if (!before || summary !== counts(before)) host.log(`Loaded ${summary}`)
  for (const notice of active.notices) host.notify(notice)
  const errors = active.catalog.problems.filter(({ severity }) => severity === "error")
  if (errors.length > 0) host.notify(`Not everything loaded, such as ${errors[0]?.file}. Run "opencode-kit doctor".`)
  return { active, scan: project.scan, hasChanged: changeDetector(project.scan) }
}

function counts({ catalog: { instructions, agents, skills, commands, servers }, hooks }: Active): string {
  const lists = { instructions, agents, skills, prompts: commands, hooks, "MCP servers": servers }
  return Object.entries(lists)
    .map(([kind, list]) => `${list.length} ${kind}`)
    .join(", ")
}
