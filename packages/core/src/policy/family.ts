import type { Session } from "../host/host.ts"
import { RecentMap } from "../recent-map.ts"

export interface Member extends Session {
  /** The agents that sent its present task. They bind it even after their session has switched agent. */
  delegators?: string[]
  /** Those of a task that is on its way. */
  nextDelegators?: string[]
}

export interface Family {
  member(id: string): Promise<Member>
  /** Without asking the host. */
  known(id: string): Member | undefined
  /** Spares a question to the host. What is known already stays. */
  introduce(id: string, session: Session): Member
  /** Records who sent a new message. True if it was a user. */
  receive(id: string): Promise<boolean>
  /** Adds a session's ancestors to `agents`, nearest first. Those found stay there if the host fails midway. */
  collectAncestors(id: string, agents: Set<string>): Promise<void>
}

/** Which session descends from which, and the agent that last worked in each. */
export function createFamily(ask: (id: string) => Promise<Session>): Family {
  const members = new RecentMap<string, Member>()

  function introduce(id: string, session: Session): Member {
    const member = members.get(id) ?? session
    members.set(id, member)
    return member
  }

  const member = async (id: string): Promise<Member> => introduce(id, members.get(id) ?? (await ask(id)))

  return {
    member,
    introduce,
    known: (id) => members.get(id),
    async receive(id) {
      const receiver = await member(id)
      const parent = receiver.parentId ? await member(receiver.parentId) : undefined
      receiver.delegators = receiver.nextDelegators ?? (parent?.agent ? [parent.agent] : undefined)
      receiver.nextDelegators = undefined
      return !parent && !receiver.delegators
    },
    async collectAncestors(id, agents) {
      for (let current = await member(id); ; ) {
        for (const agent of current.delegators ?? []) agents.add(agent)
        if (!current.parentId) return
        current = await member(current.parentId)
        if (current.agent) agents.add(current.agent)
      }
    },
  }
}
