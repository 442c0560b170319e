import type { Agent, Catalog, McpServer } from "../catalog/catalog.ts"
import type { Host } from "./host.ts"

/** What the copies of core in one process share about a project. Its shape is fixed by the version in KEY. */
export interface SharedProject {
  /** Tells one opening of a folder from the next, where the host may not report the end of the first. */
  opening: unknown
  plugins: Set<string>
  sources: CatalogSource[]
  /** What 1.x is showing. */
  toast: { messages: string[]; until: number }
}

export interface CatalogSource {
  /** The lower rank wins a name. */
  rank: number
  catalog: Catalog
  /** What the host got from this source: no other source, nor the user, has these names. */
  delivered: { agents: Map<string, Agent>; servers: McpServer[] }
  /** On 2.x, the agents that it has created blank and is yet to fill. */
  unfinished: Set<string>
  /** Called when any source of the project changes. */
  refresh(): void
}

const KEY = Symbol.for("opencode-kit.projects.1")

export function sharedProject({ directory, native }: Pick<Host, "directory" | "native">): SharedProject {
  const holder = globalThis as { [KEY]?: Map<string, SharedProject> }
  holder[KEY] ??= new Map()
  const opening = native.generation === 1 ? native.input.client : undefined
  const known = holder[KEY].get(directory)
  if (known && known.opening === opening) return known
  const project: SharedProject = { opening, plugins: new Set(), sources: [], toast: { messages: [], until: 0 } }
  holder[KEY].set(directory, project)
  return project
}

/** False if another copy of this plugin already serves the project. */
export function claim(host: Host, name: string): boolean {
  const { plugins } = sharedProject(host)
  if (plugins.has(name)) return false
  plugins.add(name)
  host.on("dispose", () => void plugins.delete(name))
  return true
}

/** The definition behind an agent that one of the kit's plugins imported. */
export function importedAgent(host: Host, name: string): Agent | undefined {
  for (const { delivered } of sharedProject(host).sources)
    if (delivered.agents.has(name)) return delivered.agents.get(name)
  return undefined
}
