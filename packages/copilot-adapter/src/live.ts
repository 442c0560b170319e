import { statSync } from "node:fs"
import type { Scan } from "./scan.ts"

// File times can trail the clock by a tick.
const CLOCK_SLACK_MS = 20

/**
 * Tells whether anything that a scan looked at has changed since. Asking the disk works on every filesystem, needs no
 * watches, and costs nothing at start-up.
 */
export function changeDetector({ found, absent, startedAt }: Scan): () => boolean {
  let known: number[] | undefined
  return () => {
    const times = [...found, ...absent].map(changedAt)
    const earlier = known
    known = times
    if (earlier) return times.some((time, index) => time !== earlier[index])
    // The scan noted no times, so at first its own start is the measure.
    return times.some((time, index) =>
      index < found.length ? time === 0 || time > startedAt - CLOCK_SLACK_MS : time > 0,
    )
  }
}

function changedAt(path: string): number {
  try {
    return statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0
  } catch {
    return 0
  }
}

/** Runs `check` every second, or less often where a scan has so many paths that it would keep a core busy. */
export function poll(check: () => void, latest: () => Scan): () => void {
  const schedule = (): NodeJS.Timeout => setTimeout(run, Math.max(1000, latest().found.length * 2)).unref()
  let timer = schedule()
  function run(): void {
    check()
    timer = schedule()
  }
  return () => clearTimeout(timer)
}
