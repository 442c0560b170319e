import { messageOf } from "../errors.ts"
import { type Host, Refusal } from "../host/host.ts"
import type { Family } from "./family.ts"
import {
  type Access,
  type Judge,
  type Keeper,
  ORIGINS,
  type Policies,
  type Policy,
  type PolicySource,
  type Refused,
} from "./policy.ts"

export interface Caller {
  sessionId: string
  agent: string | undefined
}

/** One call before its judge. */
export interface Hearing {
  judge: Judge
  /** The acting agent, then its ancestors. */
  agents: string[]
  refuse(reason: Pick<Refused, "action" | "resource" | "denial" | "cause">): never
  /** Refuses the call unless each access is allowed. */
  require(accesses: Iterable<Access>): void
}

export interface Court {
  /** Throws nothing but a Refusal. `examine` is skipped where there is nothing to go by. */
  hear(caller: Caller, action: string, examine: (hearing: Hearing) => unknown): Promise<void>
  judgeOf(caller: Caller): Promise<Judge | undefined>
  readPolicies(): Promise<unknown>
}

/** Brings a session's agents, their policies and the keeper together, and decides what a failure means. */
export function createCourt(host: Host, keeper: Keeper, source: PolicySource, family: Family): Court {
  let latest: Policies | undefined
  let byName = new Map<string, Policy>()

  async function readPolicies(): Promise<void> {
    const policies = await source.load()
    if (policies === latest) return
    latest = policies
    byName = new Map(policies.agents.map((policy) => [policy.agent, policy]))
    keeper.onPolicies(policies)
  }

  async function findJudge({ sessionId, agent }: Caller, agents: Set<string>): Promise<Judge | undefined> {
    const acting = agent ?? (await family.member(sessionId)).agent
    if (!acting) return undefined
    agents.add(acting)
    await family.collectAncestors(sessionId, agents)
    await readPolicies()
    return keeper.judge(Array.from(agents, (name) => byName.get(name) ?? missingPolicy(name)))
  }

  return {
    readPolicies,
    judgeOf: (caller) => findJudge(caller, new Set()),
    async hear(caller, action, examine) {
      const agents = new Set<string>()
      const refuse: Hearing["refuse"] = (reason) => {
        const [agent = ""] = agents
        throw new Refusal(keeper.refuse({ sessionId: caller.sessionId, agent, ...reason }))
      }
      try {
        const judge = await findJudge(caller, agents)
        if (!judge) return
        const require: Hearing["require"] = (accesses) => {
          for (const access of accesses) {
            const denial = judge.denial(access)
            if (denial) refuse({ action: access.action, resource: access.resource, denial })
          }
        }
        await examine({ judge, agents: [...agents], refuse, require })
      } catch (error) {
        if (error instanceof Refusal) throw error
        host.log(`could not check a call to ${action}: ${messageOf(error)}`)
        if ([...agents].some(source.isKnownToDeny))
          refuse({ action, cause: `it could not be checked (${brief(error)})` })
      }
    },
  }
}

/** 2.x itself denies everything to an agent that it does not have. */
function missingPolicy(agent: string): Policy {
  const rules = [{ action: "*", resource: "*", effect: "deny" as const, origin: ORIGINS.missing }]
  return { agent, isSubagent: false, isHidden: true, rules, grants: [] }
}

function brief(error: unknown): string {
  return error instanceof Error ? error.message : "OpenCode did not answer"
}
