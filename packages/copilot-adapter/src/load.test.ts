import { afterAll, beforeAll, expect, test } from "bun:test"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, relative } from "node:path"
import * as fc from "fast-check"
import { activate } from "./activate.ts"
import { readHookFile } from "./hooks/read.ts"
import { loadProject } from "./load.ts"
import { readServerFile } from "./mcp/read.ts"
import { Scan } from "./scan.ts"
import { describePowers } from "./trust/describe.ts"
import { fingerprint } from "./trust/fingerprint.ts"

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "copilot-")))
beforeAll(() => {
  for (const name of Object.keys(process.env)) if (/^(XDG_|COPILOT_|OPENCODE_)/.test(name)) delete process.env[name]
  process.env.HOME = join(scratch, "home")
})
afterAll(() => rmSync(scratch, { recursive: true }))

function write(files, root = mkdtempSync(join(scratch, "p"))) {
  for (const [name, content] of Object.entries({ ".git/HEAD": "", ...files })) {
    mkdirSync(dirname(join(root, name)), { recursive: true })
    writeFileSync(
      join(root, name),
      typeof content === "string" || content instanceof Buffer ? content : JSON.stringify(content),
    )
  }
  return root
}

const problemsOf = (root) =>
  activate(loadProject(root)).catalog.problems.map(({ file, message }) => `${relative(root, file)}: ${message}`)
const hook = (entry, event = "preToolUse") => ({ ".github/hooks/h.json": { hooks: { [event]: [entry] } } })

test("a bad file costs only itself", () => {
  const root = write({
    ".github/agents/good.AGENT.md": "Good",
    ".github/agents/README.md": "Not an agent",
    ".github/agents/huge.md": "x".repeat(2 * 1024 * 1024),
    ".github/agents/wide.md": Buffer.from("\ufeff---\ntools: []\n---\n", "utf16le"),
    [`.github/agents/${"d/".repeat(22)}deep.md`]: "Deep",
    ".github/hooks/h.json": "{ not json",
  })
  symlinkSync(join(write({ "a.md": "Outside" }), "a.md"), join(root, ".github/agents/outside.md"))
  symlinkSync(join(root, "nowhere"), join(root, ".github/agents/dangling.md"))
  symlinkSync(join(root, ".github"), join(root, ".github/agents/loop"))
  expect(loadProject(root).catalog.agents.map(({ name }) => name)).toEqual(["good"])
  const causes = [
    "huge.md: .*larger than",
    "wide.md: .*not UTF-8",
    "nested more than 20",
    "h.json: Invalid JSON",
    "outside.md: .*out of the repository",
    "dangling.md",
  ]
  for (const cause of causes) expect(problemsOf(root)).toContainEqual(expect.stringMatching(cause))
})

test("a .github that is a link out of the repository is not read", () => {
  const root = write({})
  symlinkSync(write({ "copilot-instructions.md": "Outside", "agents/a.md": "Outside" }), join(root, ".github"))
  expect(loadProject(root).catalog).toMatchObject({ agents: [], instructions: [] })
})

test("names are found in any letter case, and a rule at the top of the main file is text", () => {
  const root = write({ ".github/Copilot-Instructions.md": "---\nBe brief.", ".github/Agents/a.md": "A" })
  expect(loadProject(root).catalog).toMatchObject({
    instructions: [{ body: "---\nBe brief." }],
    agents: [{ name: "a" }],
  })
})

test("trust is the same through a link to the folder", () => {
  const root = write({ ...hook({ bash: "./run.sh", cwd: "tools" }), "tools/run.sh": "true" })
  symlinkSync(root, `${root}-link`)
  const [direct, linked] = [root, `${root}-link`].map((folder) => fingerprint(loadProject(folder).powers[0]).digest)
  expect(linked).toBe(direct)
})

test("includes are followed once each, and not in code", () => {
  const root = write({
    ".github/copilot-instructions.md": "@a.md `@b.md` me@c.md",
    ".github/a.md": "@copilot-instructions.md @gone.md",
    ".github/b.md": "B",
  })
  expect(loadProject(root).catalog.instructions.map(({ file }) => relative(root, file))).toEqual([
    ".github/copilot-instructions.md",
    ".github/a.md",
  ])
  expect(problemsOf(root)).toEqual([".github/a.md: @gone.md is not included: it does not exist"])
})

test.each([
  [hook({ bash: "x" }, "preToolUs"), "no equivalent"],
  [hook({ bash: "x", matcher: "(" }), "no regular expression"],
  [hook({ powershell: "x" }), "no command for this platform"],
  [hook({ bash: "x", timeoutSecs: 5 }), '"timeoutSecs" has no effect'],
  [hook({ type: "http", url: "http://localhost.example.com/" }), "https"],
  [{ ".github/hooks/h.json": { event: "onCodeReview", script: "x" } }, "no equivalent"],
  [
    { ".mcp.json": { s: { url: "https://example.com", headers: { a: "Bearer $ABSENT_TOKEN" } } } },
    "no value for ABSENT_TOKEN",
  ],
  [{ ".mcp.json": { s: { command: "x", env: { A: "COPILOT_MCP_ABSENT" } } } }, "no value for COPILOT_MCP_ABSENT"],
  [{ ".mcp.json": { s: { type: "sse", url: "https://example.com" } } }, "2.x does not speak"],
  [{ ".mcp.json": { s: { command: ["hunter2"] } } }, '"command" must be string$'],
  [{ ".vscode/settings.json": { "chat.hookFilesLocations": { "../other": true } } }, "not a folder inside"],
])("problem %# names its cause", (files, cause) => {
  expect(problemsOf(write(files))).toContainEqual(expect.stringMatching(cause))
})

test("disableAllHooks turns a repository's hooks off", () => {
  expect(
    loadProject(write({ ...hook({ bash: "x" }), ".github/copilot/settings.json": { disableAllHooks: true } })).powers,
  ).toEqual([])
})

test.each([
  ["./run.sh", "run.sh"],
  ['"$CLAUDE_PROJECT_DIR"/tools/check', "tools/check"],
  ['bash "$(git rev-parse --show-toplevel)/my scripts/a"', "my scripts/a"],
  ["cd tools && python3 check.py|cat", "tools/check.py"],
  ["sh -c 'true; node tools/x'", "tools/x.js"],
  ["make lint", "Makefile"],
])("trust in %j covers %s", (command, script) => {
  const root = write({ ...hook({ bash: command }), "tools/keep": "" })
  const digest = () => fingerprint(loadProject(root).powers[0]).digest
  const digests = [
    digest(),
    write({ [script]: "#!/bin/sh\n1" }, root) && digest(),
    write({ [script]: "#!/bin/sh\n2" }, root) && digest(),
  ]
  expect(new Set(digests).size).toBe(3)
})

test("trust outlasts a hook's log and a file's layout", () => {
  const files = hook({ bash: "cat notes.txt | tee -a hook.log >> out.js" })
  const root = write(files)
  const before = fingerprint(loadProject(root).powers[0]).digest
  const reformatted = `\ufeff// why\r\n${JSON.stringify(files[".github/hooks/h.json"], null, 4)}`
  write({ "hook.log": "1", "out.js": "1", "notes.txt": "1", ".github/hooks/h.json": reformatted }, root)
  expect(fingerprint(loadProject(root).powers[0]).digest).toBe(before)
})

test("trust shows what would run, and no secret", () => {
  const local = {
    command: "npx",
    args: ["tool", "--api-key", "hunter2"],
    env: { TOKEN: "hunter2", NODE_OPTIONS: "-r ./x.js", A: "$B" },
  }
  const remote = {
    url: `https://me:${"hunter2"}@example.com/mcp?token=hunter2`,
    headers: { Authorization: "Bearer hunter2" },
  }
  const shown = describePowers(loadProject(write({ ".mcp.json": { local, remote } })).powers[0]).map((row) => row[2])
  expect(shown).toEqual([
    "runs npx tool --api-key ***, with TOKEN=*** NODE_OPTIONS=-r ./x.js A=$B",
    "connects to https://***@example.com/mcp?token=***, with Authorization=***",
  ])
})

test("any JSON in a hook or MCP file gives entries or Problems, never an exception", () => {
  const keys = fc.constantFrom(
    "hooks",
    "preToolUse",
    "Stop",
    "bash",
    "matcher",
    "type",
    "servers",
    "command",
    "args",
    "env",
    "url",
    "inputs",
    "event",
  )
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.array(tie("node"), { maxLength: 2 }),
      fc.dictionary(keys, tie("node")),
    ),
  }))
  const property = fc.property(fc.dictionary(keys, node), (content) => {
    for (const read of [readHookFile, readServerFile])
      expect(read(content, { file: "f", folder: "/" }, new Scan())).toBeArray()
  })
  return fc.assert(property, { seed: 1, numRuns: 1000 })
})
