import type { Host } from "../host/host.ts"
import type { Keeper } from "./policy.ts"
import { enforceV1 } from "./v1/enforce.ts"
import { enforceV2 } from "./v2/enforce.ts"

export interface Enforcement {
  /** Reads the host's agents now, which otherwise waits for the first call that needs them. */
  readPolicies(): Promise<unknown>
}

/** Puts every tool call to the keeper, whatever the session's rules, saved approvals or other plugins say. */
export function enforcePolicies(host: Host, keeper: Keeper): Enforcement {
  const { native } = host
  const court = native.generation === 1 ? enforceV1(host, native, keeper) : enforceV2(host, native, keeper)
  return { readPolicies: court.readPolicies }
}
