import type { Host } from "@opencode-kit/core"

const LONGEST_WAIT_MS = 3000

/**
 * Holds work back until a model request is on its way, for on a small machine it would slow OpenCode's start. With no
 * request, the work starts after a few seconds, or when OpenCode closes the project.
 */
export function atQuietMoments(host: Host): (work: () => unknown) => void {
  const waiting: (() => unknown)[] = []
  const release = (): void => {
    for (const work of waiting.splice(0)) work()
  }
  host.on("system", () => void (waiting.length > 0 && setTimeout(release)))
  host.on("dispose", release)
  return (work) => {
    waiting.push(work)
    setTimeout(release, LONGEST_WAIT_MS).unref()
  }
}
