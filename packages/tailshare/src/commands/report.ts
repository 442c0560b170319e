import { printable } from "@opencode-kit/core"
import { Unavailable } from "../tailscale/run.ts"

export function tell(note: string | undefined): void {
  if (note) console.error(`tailshare: ${printable(note)}`)
}

/** If Tailscale is unavailable: `fallback` on stdout, the cause on stderr, and exit code 2. */
export async function needingTailscale(work: () => Promise<number>, fallback?: string): Promise<number> {
  try {
    return await work()
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error
    tell(error.message)
    if (fallback) console.log(fallback)
    return 2
  }
}
