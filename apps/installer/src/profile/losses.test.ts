import { expect, test } from "bun:test"
import { lossesOf } from "./losses.ts"
import { parseSettings } from "./settings.ts"

const losses = (live, wanted) =>
  lossesOf(parseSettings(JSON.stringify(live), "a"), parseSettings(JSON.stringify(wanted), "b"))
const local = { type: "local", command: ["x"] }
const bash = (rules) => ({ permission: { bash: rules } })
const listed = (effect) => [{ action: "shell", resource: "rm *", effect }]
const rm = 'rule for shell "rm *" in the config'

test.each([
  ['top-level key "model"', { model: "a/b" }, {}],
  ['MCP server "a"', { mcp: { a: local } }, { mcp: {} }],
  ['MCP server "a"', { mcp: { servers: { a: local } } }, { mcp: { servers: {} } }],
  ['MCP server "servers"', { mcp: { servers: local } }, { mcp: {} }],
  ['provider "a"', { provider: { a: {} } }, { provider: {} }],
  ['provider "a"', { providers: { a: {} } }, { providers: {} }],
  ['plugin "@a/b"', { plugin: [["@a/b@1", {}]] }, { plugin: ["@a/c"] }],
  ['plugin "a"', { plugins: [{ package: "a" }] }, { plugins: [] }],
  [`deny ${rm}`, bash({ "rm *": "deny" }), bash({})],
  [`deny ${rm}`, bash({ "rm *": "deny" }), bash({ "rm *": "ask" })],
  [`ask ${rm}`, bash({ "*": "allow", "rm *": "ask" }), bash({ "rm *": "ask", "*": "allow" })],
  [`deny ${rm}`, bash({ "rm *": "deny" }), { permission: { bash: { "rm *": "deny" }, "*": "allow" } }],
  [`deny ${rm}`, { permissions: listed("deny") }, { permissions: listed("allow") }],
  ['ask rule for * "*" in the config', { permission: "ask" }, { permission: { bash: "ask" } }],
  ['deny rule for edit "*" in the config', { tools: { edit: false } }, { tools: {} }],
  ['deny rule for shell "*" in agent "a"', { agent: { a: bash("deny") } }, { agent: {} }],
  [
    'deny rule for shell "rm *" in agent "a"',
    { agents: { a: { permissions: listed("deny") } } },
    { agents: { a: {} } },
  ],
  ['deny rule for shell "rm *" in the policies', { policies: listed("deny") }, { policies: [] }],
])("finds the %s", (loss, live, wanted) => {
  expect(losses(live, wanted)).toEqual([`the ${loss}`])
})

test.each([
  ["a server in the other shape", { mcp: { a: local } }, { mcp: { servers: { a: local } } }],
  ["an upgraded plugin", { plugin: ["@a/b@1.0.0"] }, { plugin: ["@a/b@2.0.0"] }],
  ["a stricter rule", bash({ "rm *": "ask" }), bash("deny")],
  ["a rule in the other shape", bash({ "rm *": "deny" }), { permission: {}, permissions: listed("deny") }],
  ["a new exception", bash({ "*": "ask" }), bash({ "*": "ask", ls: "allow" })],
  ["an agent's rule made global", { agent: { a: bash("deny") } }, { agent: {}, ...bash("deny") }],
])("%s is no loss", (_name, live, wanted) => {
  expect(losses(live, wanted)).toEqual([])
})
