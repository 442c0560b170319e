import { type Catalog, contain, deliver, formatProblem, type Host, messageOf, type Problem } from "@opencode-kit/core"
import { runDetached } from "./background.ts"
import { readHead, writeHead } from "./cache/heads.ts"
import { snapshotName } from "./cache/snapshot.ts"
import { createLease } from "./cache/usage.ts"
import type { ConfigPlace } from "./config/find.ts"
import { configProblems, type Loaded, loadProject, sourceProblem } from "./load.ts"
import { isFixed, openProject, type Project, recordUses, type SourceState, snapshotInUse } from "./project.ts"
import { atQuietMoments } from "./quiet-moment.ts"

/** How long a start waits for a source that has nothing to load, and has failed before. */
const RETRY_WAIT_MS = 3000

export async function start(host: Host, place: ConfigPlace, program: string): Promise<void> {
  const lease = createLease()
  host.on("dispose", lease.release)
  const refreshing = new Set<number>()
  let project = openProject(place)
  let delivery: { catalog: Catalog; publish(next: Catalog): void } | undefined
  let loadedAs = ""

  function load(): Loaded {
    try {
      lease.hold(project.states.flatMap((state) => snapshotInUse(state) ?? []))
      recordUses(project)
    } catch (error) {
      // A cache that is read-only or full still serves what it has.
      host.log(`The cache cannot be written: ${messageOf(error)}`)
    }
    loadedAs = fingerprint(project)
    const loaded = loadProject(project)
    tellOfContent(host, loaded)
    return loaded
  }

  /** 1.x takes its definitions once, so there what is new waits for the next start. */
  function reopen(): void {
    project = openProject(place)
    const isUnreadable = project.states.length === 0 && project.config.problems.length > 0
    if (host.generation === 1 || !delivery || isUnreadable || fingerprint(project) === loadedAs) return
    const { catalog } = load()
    if (JSON.stringify(catalog) !== JSON.stringify(delivery.catalog)) delivery.publish(catalog)
    delivery.catalog = catalog
  }

  const refresh = contain(host, "the refresh", async (states: SourceState[]) => {
    const positions = states.map(({ source }) => source.position).filter((position) => !refreshing.has(position))
    if (positions.length === 0) return
    for (const position of positions) refreshing.add(position)
    try {
      await runDetached(program, { ...place, positions })
    } finally {
      for (const position of positions) refreshing.delete(position)
    }
    reopen()
    tellOfSources(host, project, (state) => positions.includes(state.source.position))
  })

  const due = dueSources(project)
  const awaited = due.filter((state) => patience(state, project) > 0)
  if (awaited.length > 0) {
    const waitMs = Math.max(...awaited.map((state) => patience(state, project)))
    const isDone = await finishesWithin(waitMs, refresh(awaited))
    project = openProject(place)
    if (!isDone) await contain(host, "noting a slow source", markStalled)(project)
  }
  const { catalog, plugins } = load()
  // A plugin may change the user's rules, which imported agents then narrow.
  if (plugins.length > 0) await (await import("./run-plugins.ts")).runPlugins(host, plugins, place.file)
  delivery = { catalog, publish: deliver(host, "git", catalog) }

  const later = due.filter((state) => !awaited.includes(state))
  // A failure on record may be over, so a source that is about to be tried again waits for its result.
  tellOfSources(host, project, ({ source }) => !later.some((state) => state.source.position === source.position))
  const whenQuiet = atQuietMoments(host)
  if (later.length > 0) whenQuiet(() => refresh(later))

  // The 2.x service may hold a project open for weeks, so there each new session counts as a start.
  if (host.generation === 1) return
  host.on("session", ({ type }) => {
    if (type !== "created") return
    reopen()
    tell(host, configProblems(project))
    whenQuiet(() => refresh(dueSources(project)))
  })
}

function dueSources({ states, config, lockProblem }: Project): SourceState[] {
  return states.filter((state) => {
    if (state.source.isLive || isFixed(state) || (lockProblem && !state.source.isFolder)) return false
    const age = Date.now() - (state.head.checkedAt ?? 0)
    return !state.snapshot || age < 0 || age >= config.refreshMs
  })
}

/** How long a start waits for a source that is due. */
function patience(state: SourceState, { config: { isBlocking, timeoutMs } }: Project): number {
  const isUntried = !state.snapshot && !state.head.failure && !state.head.isStalled
  if (isBlocking || isUntried) return timeoutMs
  return snapshotInUse(state) ? 0 : Math.min(timeoutMs, RETRY_WAIT_MS)
}

function finishesWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false)
    void work.then(() => {
      clearTimeout(timer)
      resolve(true)
    })
  })
}

function markStalled({ states }: Project): void {
  for (const { source, target, snapshot } of states) {
    if (!snapshot && !source.isLive) writeHead(target, { ...readHead(target), isStalled: true })
  }
}

/** Changes whenever what is loaded may have. A live folder may have at any time. */
function fingerprint({ states }: Project): string {
  const parts = states.map((state) => {
    const snapshot = snapshotInUse(state)
    return [state.source.isLive ? performance.now() : snapshot && snapshotName(snapshot), state.source.choices]
  })
  return JSON.stringify(parts)
}

function tellOfSources(host: Host, project: Project, isSettled: (state: SourceState) => boolean): void {
  const problems = project.states.filter(isSettled).flatMap((state) => sourceProblem(state, project) ?? [])
  tell(host, configProblems(project))
  tell(host, problems)
}

function tellOfContent(host: Host, { catalog, selections }: Loaded): void {
  for (const problem of selections.flatMap((selection) => selection?.withheld ?? [])) tell(host, [problem])
  tell(
    host,
    catalog.problems.filter(({ severity }) => severity === "error"),
  )
}

/** With the network down, twenty sources fail alike. */
function tell(host: Host, [first, ...others]: Problem[]): void {
  const more = others.length > 0 ? ` "opencode-kit doctor" shows ${others.length} more.` : ""
  if (first) host.notify(formatProblem(first) + more)
}
