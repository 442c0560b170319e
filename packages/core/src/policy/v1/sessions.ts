import { contain } from "../../host/define-plugin.ts"
import type { Host, Session } from "../../host/host.ts"
import type { V1 } from "../../host/v1/native.ts"
import { RecentMap } from "../../recent-map.ts"
import { createFamily, type Family } from "../family.ts"
import type { Keeper } from "../policy.ts"

interface NativeSession {
  id: string
  parentID?: string
  agent?: string
  permission?: { action: string }[]
}

/** The subagents that a user's message names, by `@mention` or through a command. */
interface Invitation {
  agent: string
  subagents: string[]
}

export interface Sessions {
  family: Family
  /** The host runs a subagent that the user asked for whatever the `task` rules say. */
  isInvited(id: string, subagent: unknown): boolean
  /** `task_id` may name any session at all, whose own ancestors are not those of the caller. */
  bindResumed(id: unknown, delegators: string[]): Promise<void>
  mayShowDeniedTools(id: string): boolean
}

export function watchSessions(host: Host, { input, hook, onEvent }: V1, keeper: Keeper): Sessions {
  const isLoosened = new RecentMap<string, boolean>()
  const invitations = new RecentMap<string, Invitation>()
  const family = createFamily(async (id) =>
    noted((await input.client.session.get({ path: { id }, throwOnError: true })).data),
  )

  function noted({ id, parentID, agent, permission }: NativeSession): Session {
    isLoosened.set(id, permission?.some(({ action }) => action !== "deny") ?? false)
    return { agent, parentId: parentID }
  }

  onEvent(
    contain(host, "session event", ({ type, properties }) => {
      const info = type === "session.created" || type === "session.updated" ? properties.info : undefined
      if (info) family.introduce(info.id, noted(info))
    }),
  )
  hook(
    "chat.message",
    contain(host, "message", async ({ sessionID }, { message, parts }) => {
      if (parts.every((part) => part.type === "text" && part.synthetic)) return
      invitations.delete(sessionID)
      if (!(await family.receive(sessionID))) return
      keeper.onUserMessage()
      const subagents = parts.flatMap((part) => {
        if (part.type === "subtask") return [part.agent]
        return part.type === "agent" ? [part.name] : []
      })
      if (subagents.length > 0) invitations.set(sessionID, { agent: message.agent, subagents })
    }),
  )
  // A message may be queued behind a running turn, so only a model request shows who is at work.
  hook(
    "chat.params",
    contain(host, "request", async ({ sessionID, agent, message }) => {
      if (agent === message.agent) (await family.member(sessionID)).agent = agent
    }),
  )

  return {
    family,
    isInvited(id, subagent) {
      const invitation = invitations.get(id)
      if (!invitation?.subagents.some((name) => name === subagent)) return false
      // A command's subtask starts with no model request.
      const member = family.known(id)
      if (member) member.agent = invitation.agent
      return true
    },
    async bindResumed(id, delegators) {
      // For an id that it does not know, the host starts an ordinary child.
      const resumed = id && typeof id === "string" ? await family.member(id).catch(() => undefined) : undefined
      if (resumed) resumed.nextDelegators = [...new Set([...(resumed.nextDelegators ?? []), ...delegators])]
    },
    mayShowDeniedTools(id) {
      const member = family.known(id)
      return isLoosened.get(id) !== false || Boolean(member?.parentId ?? member?.delegators)
    },
  }
}
