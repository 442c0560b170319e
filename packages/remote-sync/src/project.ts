import { type Problem, problemFrom } from "@opencode-kit/core"
import { type Head, readHead } from "./cache/heads.ts"
import { hasSnapshot, type Snapshot } from "./cache/snapshot.ts"
import { readUses, type Use, writeUses } from "./cache/usage.ts"
import { type Address, isSameOrigin, originOf } from "./config/address.ts"
import type { ConfigPlace } from "./config/find.ts"
import { COMMIT, lockFile, type Pin, readLock } from "./config/lock.ts"
import { type Config, readConfig, type Source } from "./config/read.ts"

/** A config, its lock, and what the cache has for them. Opening one needs no network and no process. */
export interface Project {
  config: Config
  /** Unset if there is no lock, or none that can be read. */
  pins?: Pin[]
  lockProblem?: Problem
  states: SourceState[]
  /** As last recorded. */
  uses: Use[]
}

export interface SourceState {
  source: Source
  /** The commit that the lock demands. */
  pin?: string
  /** What to fetch: the source, or its pinned commit. */
  target: Address
  head: Head
  /** Unset while the target has never been fetched, and for a live folder. */
  snapshot?: Snapshot
  /** In that case, what the entry gave before it was edited. */
  previous?: Use
}

export function openProject(place: ConfigPlace): Project {
  const config = readConfig(place)
  const project: Project = { config, states: [], uses: readUses(place.file) }
  try {
    project.pins = readLock(place.file)
  } catch (error) {
    project.lockProblem = problemFrom(error, lockFile(place.file))
  }
  project.states = config.sources.map((source) => stateOf(source, project))
  return project
}

function stateOf(source: Source, project: Project): SourceState {
  if (source.isLive) return { source, target: source, head: {} }
  const pin = project.pins?.find((each) => isSameOrigin(each, source))?.commit
  const target = pin ? { ...source, ref: pin } : source
  const head = readHead(target)
  const used = project.uses.find((use) => isSameOrigin(use, source))
  const named = COMMIT.test(target.ref ?? "") ? target.ref : undefined
  // A lock that cannot be read must not let a source move.
  const commit = project.lockProblem && !source.isFolder ? used?.commit : (head.commit ?? named)
  const snapshot = commit ? { commit, path: source.path } : undefined
  if (snapshot && hasSnapshot(snapshot)) return { source, pin, target, head, snapshot }
  const previous = used ?? editedUse(source, project)
  return { source, pin, target, head, previous: previous && hasSnapshot(previous) ? previous : undefined }
}

/** The record of an entry that is gone, and from which this one differs in its ref, its path or its URL alone. */
function editedUse(source: Source, { uses, config }: Project): Use | undefined {
  const orphans = uses.filter((use) => !config.sources.some((other) => isSameOrigin(use, other)))
  const choices = JSON.stringify(source.choices)
  return (
    orphans.find(({ url, ref, path }) => url === source.url && (path === source.path || ref === source.ref)) ??
    orphans.find((use) => use.ref === source.ref && use.path === source.path && use.choices === choices)
  )
}

/** A locked source gives its commit or nothing. */
export function snapshotInUse({ snapshot, previous, pin }: SourceState): Snapshot | undefined {
  return snapshot ?? (pin ? undefined : previous)
}

/** Whether the snapshot is of a commit that the config or the lock names, and so never needs a refresh. */
export function isFixed({ snapshot, target: { ref } }: SourceState): boolean {
  return ref !== undefined && ref.length >= 7 && snapshot?.commit.startsWith(ref.toLowerCase()) === true
}

/** Records what the config uses, which keeps it from being collected. A config with mistakes forgets nothing. */
export function recordUses({ config, states, uses: before, lockProblem }: Project): void {
  const uses = states.flatMap(({ source, snapshot, previous }): Use[] => {
    if (!snapshot) return previous ? [previous] : []
    return [{ ...originOf(source), commit: snapshot.commit, choices: JSON.stringify(source.choices) }]
  })
  const isSound = config.problems.length === 0 && !lockProblem
  if (!isSound) uses.push(...before.filter((old) => !uses.some((use) => isSameOrigin(use, old))))
  if (JSON.stringify(uses) !== JSON.stringify(before)) writeUses(config.file, uses)
}
