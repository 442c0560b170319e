import { formatTable, type Problem } from "@opencode-kit/core"
import {
  configProblems,
  KINDS,
  labelOf,
  loadProject,
  lockFile,
  originOf,
  type Project,
  type Selection,
  type SourceState,
  snapshotInUse,
  sourceProblem,
} from "@opencode-kit/remote-sync/kit"
import { describeProblem, shortCommit } from "./project.ts"

interface Report {
  json?: boolean
  /** The sources to show. Default: all. */
  isShown?(state: SourceState): boolean
  /** Failures that the project itself does not know of. */
  failures?: Problem[]
  /** Whether to name every item. */
  isDetailed?: boolean
}

/** Prints what each source gives now, and returns the exit code. A bad file in a source is shown and fails nothing. */
export function report(project: Project, { json, isShown = () => true, failures = [], isDetailed }: Report): number {
  const { catalog, selections } = loadProject(project)
  const shown = project.states
    .map((state, index) => ({ state, selection: selections[index] }))
    .filter(({ state }) => isShown(state))
  const hidden = new Set(
    project.states.flatMap((state, index) => (isShown(state) ? [] : (selections[index]?.problems ?? []))),
  )
  const own = [
    ...configProblems(project),
    ...failures,
    ...shown.flatMap(({ state }) => sourceProblem(state, project) ?? []),
  ]
  const problems = [
    ...own,
    ...shown.flatMap(({ selection }) => selection?.withheld ?? []),
    ...catalog.problems.filter(
      (problem) => (problem.severity === "error" || problem.file === project.config.file) && !hidden.has(problem),
    ),
  ]
  if (json) {
    const sources = shown.map(({ state, selection }) => ({
      ...originOf(state.source),
      commit: snapshotInUse(state)?.commit,
      isLocked: state.pin !== undefined,
      folder: selection?.content.root,
      ...Object.fromEntries(KINDS.map((kind) => [kind, namesOf(selection, kind)])),
    }))
    const lock = project.pins && lockFile(project.config.file)
    console.log(JSON.stringify({ config: project.config.file, lock, sources, problems }, null, 2))
  } else {
    const rows = formatTable(
      shown.map(({ state, selection }) => [labelOf(state.source), version(state), counts(selection)]),
    )
    const lines = rows
      .split("\n")
      .flatMap((row, index) => [row, ...(isDetailed ? details(shown[index]?.selection) : [])])
    console.log(project.states.length > 0 ? lines.join("\n") : `${project.config.file} has no sources.`)
    for (const problem of problems) console.error(`${problem.severity}: ${describeProblem(problem)}`)
  }
  return own.some(({ severity }) => severity === "error") ? 1 : 0
}

function version(state: SourceState): string {
  if (state.source.isLive) return "live"
  return state.pin ? `${shortCommit(state.pin)} locked` : shortCommit(snapshotInUse(state)?.commit)
}

function namesOf(selection: Selection | undefined, kind: string): string[] {
  return selection?.items.flatMap((item) => (item.kind === kind && item.value ? [item.value.name] : [])) ?? []
}

function counts(selection: Selection | undefined): string {
  const parts = KINDS.flatMap((kind) => {
    const { length } = namesOf(selection, kind)
    return length > 0 ? [`${length} ${length === 1 ? kind.slice(0, -1) : kind}`] : []
  })
  return parts.join(", ") || "nothing"
}

function details(selection: Selection | undefined): string[] {
  const rows = KINDS.flatMap((kind) => namesOf(selection, kind).map((name) => [kind.slice(0, -1), name]))
  return rows.length > 0 ? [formatTable(rows, "  ")] : []
}
