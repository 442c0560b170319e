import type { Mapping, Place } from "./mapping.ts"
import { complaintOf, type Outcome, runTailscale } from "./run.ts"

/** How often to try again when another program changes the serve config at the same moment. */
export const MAX_ATTEMPTS = 4

// Without certificates, Tailscale may print a consent link and wait for ever.
const CONSENT = /is not enabled[\s\S]*https:\/\/\S+\s/

/** Replaces whatever is at that place, and turns off the port's Funnel. Only the config tells whether it worked. */
export function addMapping(mapping: Mapping): Promise<Outcome> {
  return runTailscale(["serve", "--bg", "--yes", ...flagsFor(mapping), mapping.target], CONSENT)
}

export function removalArguments(place: Place): string[] {
  return ["serve", "--yes", ...flagsFor(place), "off"]
}

export function lostRace({ stderr }: Outcome): boolean {
  return stderr.includes("etag mismatch")
}

export function lacksRight({ stderr }: Outcome): boolean {
  return /Access denied|must be root/.test(stderr)
}

export function describeFailure(outcome: Outcome): string {
  if (!outcome.stderr.includes("serve config denied")) return `Tailscale made no change: ${complaintOf(outcome)}`
  return "This user may not change what Tailscale serves. Grant the right once with: sudo tailscale set --operator=$USER"
}

// The path is given even for `/`: without it, `off` removes every mount on the port.
function flagsFor({ scheme, port, mount }: Place): string[] {
  return [`--${scheme}=${port}`, `--set-path=${mount}`]
}
