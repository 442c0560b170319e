import { defineCommand, type Problem, printable, UserError } from "@opencode-kit/core"
import {
  type Address,
  isFixed,
  isSameOrigin,
  labelOf,
  lockFile,
  type Outcome,
  openProject,
  originOf,
  type Pin,
  type Project,
  refresh,
  type SourceState,
  settle,
  writeLock,
} from "@opencode-kit/remote-sync/kit"
import { withProgress } from "./progress.ts"
import { COMMON_OPTIONS, currentProject, describeProblem, shortCommit, sound, statesNamed } from "./project.ts"
import { report } from "./report.ts"

export const sync = defineCommand({
  summary: "Fetch every source now: its locked commit, or else its latest",
  options: {
    frozen: { type: "boolean", description: "Fail unless the lock matches the config, and never write it" },
    ...COMMON_OPTIONS,
  },
  examples: ["opencode-kit remote sync", "opencode-kit remote sync --frozen"],
  async run({ frozen, global, json }) {
    const project = currentProject(global)
    if (project.lockProblem) throw new UserError(describeProblem(project.lockProblem))
    if (frozen) checkFrozen(sound(project))
    await fetchTargets(project, project.states)
    if (project.pins && !frozen && project.config.problems.length === 0) alignLock(openProject(project.config))
    return report(settle(project.config), { json })
  },
})

export const lock = defineCommand({
  summary: "Pin every source to the commit in use, in remote-config.lock.json",
  options: COMMON_OPTIONS,
  examples: ["opencode-kit remote lock"],
  async run({ global, json }) {
    const project = sound(currentProject(global))
    const { config } = project
    const unfetched = project.states.filter(({ snapshot }) => !snapshot)
    await fetchTargets(project, unfetched)
    const fetched = openProject(config)
    const isComplete = lockable(fetched).every(({ snapshot, pin }) => snapshot ?? pin)
    if (isComplete) alignLock(fetched)
    console.error(isComplete ? `Locked in ${lockFile(config.file)}.` : "The lock is not written, as a source failed.")
    return report(settle(config), { json })
  },
})

export const update = defineCommand({
  summary: "Move sources to their latest commits, in the lock too",
  positionals: ["[source...]"],
  options: COMMON_OPTIONS,
  examples: ["opencode-kit remote update", "opencode-kit remote update agent-setup"],
  async run({ global, json }, names) {
    const project = sound(currentProject(global))
    const states = statesNamed(project, names).filter(({ source }) => !source.isLive)
    const sources = states.map(({ source }) => source)
    const outcomes = await refreshAll(project, sources)
    const moves: Pin[] = []
    const failures: Problem[] = []
    for (const [index, { source, pin, snapshot }] of states.entries()) {
      const { commit, failure } = outcomes[index] ?? {}
      const before = pin ?? snapshot?.commit
      if (commit) moves.push({ ...originOf(source), commit })
      if (commit && commit !== before)
        console.error(`${labelOf(source)}: ${shortCommit(before)} -> ${shortCommit(commit)}`)
      // A locked source is still as its lock asks, so the report would not know.
      if (failure && pin) {
        const message = `${labelOf(source)}: ${failure}`
        failures.push({ severity: "error", file: project.config.file, message, remedy: "Its locked commit stays." })
      }
    }
    if (project.pins) alignLock(sound(openProject(project.config)), moves)
    return report(settle(project.config), { json, failures })
  },
})

export function refreshAll({ config }: Project, addresses: Address[]): Promise<Outcome[]> {
  return withProgress("Fetching", addresses, config.timeoutMs, refresh)
}

async function fetchTargets(project: Project, states: SourceState[]): Promise<void> {
  const targets = states.filter((state) => !state.source.isLive && !isFixed(state)).map(({ target }) => target)
  await refreshAll(project, targets)
}

function lockable({ states }: Project): SourceState[] {
  return states.filter(({ source }) => !source.isFolder)
}

/** Gives the lock one pin for each entry. Only `moves` change a pin that is there. */
export function alignLock(project: Project, moves: Pin[] = []): void {
  const pins = lockable(project).flatMap(({ source, pin, snapshot }): Pin[] => {
    const commit = moves.find((move) => isSameOrigin(move, source))?.commit ?? pin ?? snapshot?.commit
    return commit ? [{ ...originOf(source), commit }] : []
  })
  const old = project.pins
  // While an edited entry cannot be fetched, the edit may be a slip, and its old pin is worth keeping.
  if (pins.length < lockable(project).length) pins.push(...unmatched(old ?? [], pins))
  const isCovered = (some: Pin[], others: Pin[]): boolean =>
    some.every((pin) => others.some((other) => isSameOrigin(pin, other) && pin.commit === other.commit))
  if (!old || !isCovered(old, pins) || !isCovered(pins, old)) writeLock(project.config.file, pins)
}

function unmatched(pins: Pin[], origins: Omit<Pin, "commit">[]): Pin[] {
  return pins.filter((pin) => !origins.some((origin) => isSameOrigin(origin, pin)))
}

function checkFrozen(project: Project): void {
  const { pins, config } = project
  if (!pins) throw new UserError(`There is no ${lockFile(config.file)}. Run "opencode-kit remote lock".`)
  const drift = [
    ...lockable(project).flatMap(({ source, pin }) => (pin ? [] : [`not locked: ${labelOf(source)}`])),
    ...unmatched(pins, config.sources).map((pin) => `not in the config: ${labelOf(pin)}`),
  ]
  if (drift.length === 0) return
  throw new UserError(
    ['The lock does not match the config. Run "opencode-kit remote lock".', ...drift.map(printable)].join("\n  "),
  )
}
