import { type InspectedItem, type Inspection, inspectCatalog, type Named } from "@opencode-kit/core"
import { readFailures } from "./cache/failures.ts"
import { labelOf } from "./config/address.ts"
import { findConfig } from "./config/find.ts"
import { configProblems, loadProject, sourceProblem } from "./load.ts"
import { openProject } from "./project.ts"
import { leftoverNotes } from "./review/leftovers.ts"
import { overruledNotes } from "./review/overruled.ts"

/** What the plugin would load from the cache as it is. Needs no network, and runs no plugin. */
export function inspect(directory: string): Inspection {
  const place = findConfig(directory)
  if (!place) return { items: [], problems: leftoverNotes(directory) }
  const project = openProject(place)
  const { catalog, plugins, selections } = loadProject(project)
  const labels = new Map<string | undefined, string>()
  for (const [position, { source }] of [...project.states.entries()].reverse()) {
    for (const { value } of selections[position]?.items ?? []) labels.set(value?.file, labelOf(source))
  }
  const sourceOf = ({ file }: Named): string => labels.get(file) ?? file
  const { items, problems } = inspectCatalog(catalog, directory, sourceOf)
  const pluginItems = plugins.map((plugin): InspectedItem => {
    return { kind: "plugin", name: plugin.name, source: sourceOf(plugin), file: plugin.file, promptBytes: 0 }
  })
  return {
    items: [...items, ...pluginItems],
    problems: [
      ...configProblems(project),
      ...project.states.flatMap((state) => sourceProblem(state, project) ?? []),
      ...readFailures(place.file).filter((failure) => plugins.some(({ file }) => file === failure.file)),
      ...selections.flatMap((selection) => selection?.withheld ?? []),
      ...problems,
      ...overruledNotes(catalog.agents, directory),
      ...leftoverNotes(directory),
    ],
  }
}
