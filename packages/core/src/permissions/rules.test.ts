import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { appendRules, toPermissionConfig } from "../host/v1/permission-config.ts"
import { decide, narrowing, rulesFromConfig, stricter } from "./rules.ts"
import { intersectWildcards, matchesWildcard } from "./wildcard.ts"

const word = (...units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 4 })
const pattern = fc.oneof(fc.constant("*"), word("a", "b", " ", "*", "?"))
const text = word("a", "b", " ")
const action = fc.constantFrom("*", "shell", "edit", "mcp_*", "mcp_a", "*_a")
const calledAction = fc.constantFrom("shell", "edit", "mcp_a", "mcp_b", "x_a")
const rules = fc.array(fc.record({ action, resource: pattern, effect: fc.constantFrom("allow", "ask", "deny") }), {
  maxLength: 5,
})
const check = (property) => fc.assert(property, { seed: 1, numRuns: 3000 })

test("a pattern matches as the hosts' regular expression does", () => {
  return check(
    fc.property(pattern, text, (wanted, given) => {
      const source = wanted
        .replaceAll("*", ".*")
        .replaceAll("?", ".")
        .replace(/ \.\*$/, "( .*)?")
      return matchesWildcard(wanted, given) === new RegExp(`^${source}$`, "s").test(given)
    }),
  )
})

test("an intersection matches exactly what both patterns do", () => {
  return check(
    fc.property(pattern, pattern, text, (a, b, given) => {
      const isInBoth = matchesWildcard(a, given) && matchesWildcard(b, given)
      return intersectWildcards(a, b).some((both) => matchesWildcard(both, given)) === isInBoth
    }),
  )
})

test("narrowing gives each call the stricter of the user's rules and the import's", () => {
  return check(
    fc.property(rules, rules, calledAction, text, (base, limits, called, resource) => {
      const effect = (list, otherwise) => decide(list, called, resource)?.effect ?? otherwise
      return (
        effect([...base, ...narrowing(base, limits)], "ask") === stricter(effect(base, "ask"), effect(limits, "allow"))
      )
    }),
  )
})

test("1.x reads a permission object as the rules that it was made from", () => {
  return check(
    fc.property(rules, rules, rules, calledAction, text, (first, second, third, called, resource) => {
      const config = appendRules(appendRules(toPermissionConfig(first), second), third)
      const asTheHostReadsIt = rulesFromConfig(config).map((rule) => ({
        ...rule,
        action: rule.action.replace(/^bash/, "shell"),
      }))
      return (
        decide(asTheHostReadsIt, called, resource)?.effect ===
        decide([...first, ...second, ...third], called, resource)?.effect
      )
    }),
  )
})

test("a wholly denied tool gets no further rule, which would show it again", () => {
  expect(narrowing(rulesFromConfig({ task: "deny" }), rulesFromConfig({ task: { helper: "deny" } }))).toEqual([])
})
