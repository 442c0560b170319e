import type { Rule } from "../permissions/rules.ts"

/** An agent as the host resolved it. Actions keep the host's own spelling, so that wildcards match as they do there. */
export interface Policy {
  agent: string
  /** Whether the host offers it to other agents. */
  isSubagent: boolean
  isHidden: boolean
  rules: PolicyRule[]
  /** The allow rules of its own definition: nothing global, and no default. */
  grants: Rule[]
}

export interface PolicyRule extends Rule {
  /** Completes "The rule comes from …". */
  origin: string
}

export const ORIGINS = {
  builtIn: "OpenCode's defaults",
  global: "the global rules",
  own: "the agent's definition",
  missing: "OpenCode, which has no such agent",
} as const

/** Every agent of a project. */
export interface Policies {
  /** What this host calls delegating. */
  delegateAction: string
  agents: Policy[]
}

/** One thing that a call needs leave for. */
export interface Access {
  action: string
  resource: string
  /** `reading`: the call only reads or searches. `handover`: the host reads the file for a subagent. */
  purpose?: "reading" | "handover"
}

export interface Denial {
  /** The agent that has the rule. */
  agent: string
  rule: PolicyRule
}

/** Decides for one agent under its ancestors. */
export interface Judge {
  /** False only if no use of the action is denied. */
  restricts(action: string): boolean
  denial(access: Access): Denial | undefined
  /** Set if every use of the action is denied. */
  wholeDenial(action: string): Denial | undefined
  /** One use of the action, if there is any, that only an ancestor's rule denies. */
  inheritedDenial(action: string): Denial | undefined
}

export interface Refused {
  sessionId: string
  agent: string
  action: string
  resource?: string
  denial?: Denial
  /** Why, where a denial does not say it all. Never quotes the call. */
  cause?: string
}

/** The part of enforcement that does not depend on the host. */
export interface Keeper {
  /** `lineage` is the acting agent, then its ancestors. */
  judge(lineage: Policy[]): Judge
  /** Gives the text for the model. */
  refuse(refused: Refused): string
  /** A user, and not an agent, has sent a message. */
  onUserMessage(): void
  /** The host's agents have been read, for the first time or after a change. */
  onPolicies(policies: Policies): void
}

/** Where a generation's agents come from. */
export interface PolicySource {
  /** Gives the same object until the agents change. */
  load(): Promise<Policies>
  /** Answers without the host, for when `load` or a session fails. */
  isKnownToDeny(agent: string): boolean
}

export function isBlanket(pattern: string): boolean {
  return /^\*+$/.test(pattern)
}
