import { join } from "node:path"
import { type Catalog, emptyCatalog, isFolder, type Named, type Problem, problemFrom } from "@opencode-kit/core"
import { loadSnapshot } from "./cache/snapshot.ts"
import { labelOf } from "./config/address.ts"
import { lockFile } from "./config/lock.ts"
import type { Content } from "./content/content.ts"
import { readContent } from "./content/read.ts"
import { type Selection, select } from "./content/select.ts"
import { type Project, type SourceState, snapshotInUse } from "./project.ts"

export interface Loaded {
  catalog: Catalog
  plugins: RemotePlugin[]
  /** One for each of the project's states; unset where there is nothing to load. */
  selections: (Selection | undefined)[]
}

export interface RemotePlugin extends Named {
  root: string
}

export function loadProject({ config, states }: Project): Loaded {
  const catalog = emptyCatalog()
  const plugins: RemotePlugin[] = []
  const selections = states.map((state) => {
    try {
      return selectionOf(state, config.file)
    } catch (error) {
      catalog.problems.push(problemFrom(error, labelOf(state.source)))
      return undefined
    }
  })
  for (const { content, items, problems } of selections.filter((selection) => selection !== undefined)) {
    for (const tree of content.skillTrees) catalog.skillTrees.push(tree)
    for (const problem of problems) catalog.problems.push(problem)
    for (const { kind, value } of items) {
      if (!value) continue
      if (kind !== "plugins") catalog[kind].push(value as never)
      else if (!plugins.some(({ file }) => file === value.file)) plugins.push({ ...value, root: content.root })
    }
  }
  return { catalog, plugins, selections }
}

function selectionOf(state: SourceState, configFile: string): Selection | undefined {
  const { source, previous } = state
  const content = contentOf(state)
  // Leave to run code was given to the new URL.
  const isForeign = previous !== undefined && previous.url !== source.url
  const choices = isForeign ? { ...source.choices, plugins: [], shell: false } : source.choices
  return content && select(content, { ...source, choices }, configFile)
}

function contentOf(state: SourceState): Content | undefined {
  if (state.source.isLive) return isFolder(liveRoot(state)) ? readContent(liveRoot(state)) : undefined
  const snapshot = snapshotInUse(state)
  return snapshot && loadSnapshot(snapshot)
}

function liveRoot({ source }: SourceState): string {
  return join(source.location, source.path ?? "")
}

/** What is wrong with the config and the lock themselves. */
export function configProblems({ config, lockProblem }: Project): Problem[] {
  return [...config.problems, ...(lockProblem ? [lockProblem] : [])]
}

/** Why a source is not as the config asks. */
export function sourceProblem(state: SourceState, { config, pins, lockProblem }: Project): Problem | undefined {
  const { source, head, snapshot, pin } = state
  const problem = (severity: Problem["severity"], message: string, remedy: string, file = config.file): Problem => {
    return { severity, file, message: `${labelOf(source)}: ${message}`, remedy }
  }
  if (source.isLive) {
    const folder = liveRoot(state)
    return isFolder(folder) ? undefined : problem("error", `There is no folder ${folder}`, 'Correct its "url".')
  }
  const used = snapshotInUse(state)
  const meanwhile = used ? `Commit ${used.commit.slice(0, 7)} stays in use.` : "Nothing is loaded from it."
  const retry = `${meanwhile} To try now, run "opencode-kit remote sync".`
  if (head.failure && !(pin && snapshot)) return problem("error", head.failure, retry)
  if (!snapshot) return lockProblem ? undefined : problem("error", "It is not fetched yet", retry)
  if (!pins || pin || source.isFolder) return undefined
  return problem(
    "note",
    "It is not locked, so it follows its ref",
    'Run "opencode-kit remote lock".',
    lockFile(config.file),
  )
}
