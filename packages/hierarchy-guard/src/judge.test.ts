import { describe, expect, test } from "bun:test"
import { decide, rulesFromConfig } from "@opencode-kit/core"
import * as fc from "fast-check"
import { createJudge } from "./judge.ts"

function policy(agent, own, inherited = []) {
  const rules = [...inherited, ...own].map((rule) => ({ ...rule, origin: "a test" }))
  return { agent, isSubagent: true, isHidden: false, rules, grants: own.filter(({ effect }) => effect === "allow") }
}

describe("for any agents and any call", () => {
  const rule = fc.record({
    action: fc.constantFrom("*", "shell", "edit", "read", "external_directory", "git_*", "git_push"),
    resource: fc.constantFrom("*", "*", "**", "a", "a *", "a/*", "?"),
    effect: fc.constantFrom("allow", "ask", "deny"),
  })
  const rules = fc.array(rule, { maxLength: 5 })
  const lineage = fc
    .array(fc.tuple(rules, rules), { minLength: 1, maxLength: 4 })
    .map((agents) => agents.map(([own, global], at) => policy(`agent${at}`, own, global)))
  const access = fc.record({
    action: fc.constantFrom("shell", "edit", "read", "external_directory", "git_push"),
    resource: fc.constantFrom("a", "b", "a b", "a/b", "*"),
    purpose: fc.constantFrom(undefined, "reading"),
  })
  const mode = fc.constantFrom("inherit", "strict", "off")
  const always = (name, holds) =>
    test(name, () => fc.assert(fc.property(lineage, access, mode, holds), { seed: 4, numRuns: 2000 }))
  const hostDenies = ({ rules }, { action, resource }) => decide(rules, action, resource)?.effect === "deny"
  const denies = (agents, call, delegation) => createJudge(agents, delegation).denial(call) !== undefined

  always("what the agent's own rules deny is denied", (agents, call, delegation) => {
    if (hostDenies(agents[0], call)) expect(denies(agents, call, delegation)).toBe(true)
  })

  always("alone, or with delegation off, nothing else is", (agents, call, delegation) => {
    expect(denies(agents.slice(0, 1), call, delegation)).toBe(hostDenies(agents[0], call))
    expect(denies(agents, call, "off")).toBe(hostDenies(agents[0], call))
  })

  always("strict denies what any agent of the chain is denied", (agents, call) => {
    expect(denies(agents, call, "strict")).toBe(agents.some((agent) => hostDenies(agent, call)))
  })

  always("one more ancestor never loosens a decision", (agents, call, delegation) => {
    if (denies(agents.slice(0, -1), call, delegation)) expect(denies(agents, call, delegation)).toBe(true)
  })

  always("the default lies between off and strict", (agents, call) => {
    if (denies(agents, call, "inherit")) expect(denies(agents, call, "strict")).toBe(true)
  })

  always("only a grant that names the action lifts a denial to change things", (agents, call) => {
    const isNamed = agents[0].grants.some(
      ({ action }) => action !== "*" && decide([{ action, resource: "*" }], call.action, ""),
    )
    if (isNamed || call.action === "read" || call.purpose) return
    expect(denies(agents, call, "inherit")).toBe(denies(agents, call, "strict"))
  })

  always("the shortcuts agree with the full decision", (agents, call, delegation) => {
    const judge = createJudge(agents, delegation)
    if (judge.wholeDenial(call.action) && !call.purpose) expect(judge.denial(call)).toBeDefined()
    if (!judge.restricts(call.action)) expect(judge.denial(call)).toBeUndefined()
  })
})

describe("reading under an ancestor", () => {
  const agent = (name, permission) => policy(name, rulesFromConfig(permission), rulesFromConfig("allow"))
  const denied = (parent, child, access) =>
    createJudge([agent("child", child), agent("parent", parent)], "inherit").denial(access) !== undefined
  const key = { action: "read", resource: "vault/key" }
  const outside = { action: "external_directory", resource: "/other/*" }

  test("a denied path outlives a later blanket denial", () => {
    const parent = { read: { "vault/*": "deny" }, "*": "deny" }
    expect(denied(parent, {}, key)).toBe(true)
    expect(denied(parent, {}, { ...key, resource: "notes" })).toBe(false)
  })

  test("only a grant of the path opens a denied path", () => {
    const parent = { read: { "vault/*": "deny" } }
    expect(denied(parent, { read: "allow" }, key)).toBe(true)
    expect(denied(parent, { read: { "vault/key": "allow" } }, key)).toBe(false)
  })

  test("outside the project, a denial of everything stops writing but not reading", () => {
    expect(denied({ "*": "deny" }, { edit: "allow" }, outside)).toBe(true)
    expect(denied({ "*": "deny" }, {}, { ...outside, purpose: "reading" })).toBe(false)
    expect(denied({ external_directory: "deny" }, {}, { ...outside, purpose: "reading" })).toBe(true)
  })
})
