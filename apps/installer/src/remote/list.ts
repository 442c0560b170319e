import { defineCommand } from "@opencode-kit/core"
import { collectSnapshots, openProject, recordUses } from "@opencode-kit/remote-sync/kit"
import { COMMON_OPTIONS, configPlace, currentProject, statesNamed } from "./project.ts"
import { report } from "./report.ts"

export const list = defineCommand({
  summary: "Show the sources, or every item of the named ones, with no network",
  positionals: ["[source...]"],
  options: COMMON_OPTIONS,
  examples: ["opencode-kit remote list", "opencode-kit remote list agent-setup"],
  run({ global, json }, names) {
    const project = currentProject(global)
    const states = statesNamed(project, names)
    return report(project, { json, isShown: (state) => states.includes(state), isDetailed: names.length > 0 })
  },
})

export const prune = defineCommand({
  summary: "Delete the snapshots that no config, lock or running OpenCode needs",
  options: { json: COMMON_OPTIONS.json },
  examples: ["opencode-kit remote prune"],
  run({ json }) {
    const place = configPlace(false)
    if (place) recordUses(openProject(place))
    const removed = collectSnapshots(0)
    console.log(
      json ? JSON.stringify({ removed }) : `Removed ${removed.length} snapshot${removed.length === 1 ? "" : "s"}.`,
    )
    return 0
  },
})
