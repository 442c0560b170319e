import { type Agent, decide, type Effect, type Rule, stricter } from "@opencode-kit/core"

type Limits = Partial<Pick<Agent, "tools" | "rules">>

/** The calls that `after` is more lenient about than `before`. Each rule of either serves as a sample call. */
export function widenings(before: Limits, after: Limits): string[] {
  const samples = [before, after].flatMap(({ tools = [], rules = [] }) => [...tools, ...rules])
  const wider = [{ action: "*", resource: "*" }, ...samples].filter((call) => {
    const [old, next] = [effectOf(before, call), effectOf(after, call)]
    return stricter(old, next) !== next
  })
  const names = wider.map(describeCall)
  return names.includes("*") ? ["every tool"] : [...new Set(names)]
}

function effectOf({ tools, rules = [] }: Limits, { action, resource }: Omit<Rule, "effect">): Effect {
  if (tools && !decide(tools, action, resource)) return "deny"
  return decide(rules, action, resource)?.effect ?? "allow"
}

export function describeCall({ action, resource }: Omit<Rule, "effect">): string {
  return resource === "*" ? action : `${action}(${resource})`
}
