import { existsSync } from "node:fs"
import { join } from "node:path"
import { configFolders, type InspectedItem, type Inspection, inspectCatalog, type Problem } from "@opencode-kit/core"
import { activate } from "./activate.ts"
import { loadProject, type Powers } from "./load.ts"

export type { Powers } from "./load.ts"
export { describePowers } from "./trust/describe.ts"
export { fingerprint } from "./trust/fingerprint.ts"
export { grantTrust, revokeTrust } from "./trust/store.ts"

export function inspect(directory: string): Inspection {
  const project = loadProject(directory)
  const { catalog, hooks: running, serversOff } = activate(project)
  const { items, problems } = inspectCatalog(
    { ...catalog, agents: catalog.agents.filter((agent) => !agent.variantOf) },
    directory,
  )
  const item = (kind: string, name: string, source: string): InspectedItem => ({ kind, name, source, promptBytes: 0 })
  const hooks = project.powers.flatMap((powers) => powers.hooks)
  return {
    items: [
      ...items,
      ...hooks.map((hook) => item(running.includes(hook) ? "hook" : "hook (off)", hook.event, hook.file)),
      ...serversOff.map(({ name, file }) => item("server (off)", name, file)),
    ],
    problems: [...problems, ...predecessors(directory)],
  }
}

function predecessors(directory: string): Problem[] {
  return configFolders(directory)
    .map((folder) => join(folder, "plugins", "opencopilot.ts"))
    .filter((file) => existsSync(file))
    .map((file) => ({
      severity: "note",
      file,
      message: "opencopilot loads the same files again",
      remedy: "Delete it.",
    }))
}

/** What the repository around `directory` would run, folder by folder. */
export function repositoryPowers(directory: string): Powers[] {
  return loadProject(directory).powers.filter(({ place }) => place.root !== undefined)
}
