import { expect, test } from "bun:test"
import { importedRules } from "../catalog/agent-rules.ts"
import { decide, rulesFromConfig } from "../permissions/rules.ts"
import { readAgent } from "./agent.ts"
import { Fields } from "./fields.ts"

function read(header, dialect: any = "copilot", problems = []) {
  return readAgent(new Fields({ name: "a", file: "a.md", dialect, text: `---\n${header}\n---\nPrompt` }, problems))!
}

function effect(header, action, resource = "x", permission = {}) {
  const base = rulesFromConfig({ "*": "allow", ...permission })
  return decide([...base, ...importedRules(base)(read(header))], action, resource)!.effect
}

const ACTIONS = ["read", "grep", "edit", "shell", "webfetch", "subagent"]

test.each([
  ["tools: ['search/codebase', 'edit/editFiles', 'runCommands']", "read grep edit shell"],
  ["tools: read, search", "read grep"],
  ["tools: Read, Grep", "read grep"],
  ["Tools: Read Grep", "read grep"],
  ["tools: [codebase]", "read grep"],
  ["tools: ['*']", ACTIONS.join(" ")],
  ["description: No list", ACTIONS.join(" ")],
  ["tools: []", ""],
  ["tools: ['execute/getTerminalOutput', 'runCommands/terminalSelection', 'vscode/runCommand']", ""],
  ["tools: ['execute/*', web/fetch, agent/runSubagent]", "shell webfetch subagent"],
  ["tools: { bash: false, write: false }", "read grep webfetch subagent"],
  ["disallowedTools: Bash, Edit", "read grep webfetch subagent"],
  ["permission: { bash: deny, task: DENY }", "read grep edit webfetch"],
])("%j allows: %s", (header, allowed) => {
  expect(ACTIONS.filter((action) => effect(header, action) === "allow").join(" ")).toBe(allowed)
})

test.each([
  ["github/*", "github_create_issue", "gitlab_create_issue"],
  ["github/get_me", "github_get_me", "github_delete_file"],
  ["Microsoft Docs", "Microsoft_Docs_search", "other_search"],
  ["microsoft.docs.mcp/*", "microsoft_docs_mcp_search", "microsoft_search"],
  ["mcp__jira__search", "jira_search", "jira_delete"],
  ["create_issue", "github_create_issue", "github_delete_issue"],
])("the MCP name %s allows %s, not %s", (name, allowed, denied) => {
  expect([allowed, denied].map((action) => effect(`tools: ["${name}"]`, action))).toEqual(["allow", "deny"])
})

test("a pattern limits a tool, under the user's own rules", () => {
  const effects = ["git log", "git push", "rm x"].map((command) =>
    effect("tools: Bash(git:*)", "shell", command, { bash: { "git push *": "ask" } }),
  )
  expect(effects).toEqual(["allow", "ask", "deny"])
  expect(effect("permission: { bash: allow }", "shell", "ls", { bash: "deny" })).toBe("deny")
})

test.each([
  "tools: true",
  "tools: [{ a: b }]",
  "tools: { bash: maybe }",
  "permission: { bash: never }",
  "user-invocable: perhaps",
])("%j keeps the agent out, and names the line", (header) => {
  expect(() => read(`name: a\n${header}`)).toThrow(/^a\.md:3: /)
})

test("a colour is made hex, and models are listed best first", () => {
  expect(read("color: Blue\nmodel: GPT-4.1 | 'gpt-5' | inherit")).toMatchObject({
    color: "#3b82f6",
    models: ["GPT-4.1", "gpt-5"],
  })
})

test("a field with no effect is noted, with the likely key", () => {
  const problems = []
  read("tool: [read]\ntarget: vscode", "copilot", problems)
  expect(problems).toMatchObject([
    { severity: "note", message: expect.stringContaining('"tool", "target"'), remedy: 'Did you mean "tools"?' },
  ])
})
