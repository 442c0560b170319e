import { beforeAll, describe, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { markdown } from "../support/files.ts"
import { hosts } from "../support/host.ts"
import { until } from "../support/sandbox.ts"
import { answer, openProject, record } from "./trusted.ts"

const bash = (command, more = {}) => ({ type: "command", bash: command, ...more })
const posted = []
const endpoint = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    posted.push(await request.json())
    return Response.json({ additionalContext: "FROM-HTTP" })
  },
})
endpoint.unref()

const files = {
  ".github/hooks/cli.json": {
    version: 1,
    hooks: {
      preToolUse: [
        bash(record("cli.log"), { matcher: "bash|create" }),
        bash("./guard.sh", { cwd: "scripts", env: { WORD: "blocked" }, matcher: "bash" }),
        bash(answer("original", { modifiedArgs: { command: "touch rewritten" } }), { matcher: "bash" }),
        bash(answer("touch asked-", { permissionDecision: "allow" }), { matcher: "bash" }),
        bash(answer("forbidden", { permissionDecision: "allow" }), { matcher: "bash" }),
        bash(answer("doubtful", { permissionDecision: "ask", permissionDecisionReason: "DOUBT" }), { matcher: "bash" }),
        bash("if grep -q crash; then exit 7; fi", { matcher: "bash" }),
        bash("if grep -q slow; then sleep 60 & echo $! > child.pid; wait; fi", { matcher: "bash", timeoutSec: 1 }),
        { bash: 42 },
      ],
      permissionRequest: [bash(answer("refused", { behavior: "deny", message: "NOT-PERMITTED" }))],
      postToolUse: [
        bash(answer("annotate", { additionalContext: "ADDED-CONTEXT" })),
        bash(answer("leak.txt", { modifiedResult: { resultType: "success", textResultForLlm: "REDACTED" } })),
        { type: "http", url: `http://127.0.0.1:${endpoint.port}/`, matcher: "glob" },
      ],
      postToolUseFailure: [bash(`${record("failure.log")}; echo RECOVERY-HINT >&2; exit 2`, { matcher: "view" })],
      notification: [bash(record("notification.log"), { matcher: "permission_prompt" })],
    },
  },
  ".github/hooks/vscode.json": {
    hooks: {
      PreToolUse: [
        { type: "command", command: "false", linux: record("vscode.log"), osx: record("vscode.log") },
        { type: "command", command: "if grep -q exit-two; then echo TWO-REASON >&2; exit 2; fi" },
        {
          type: "command",
          command: answer("move-me", {
            hookSpecificOutput: {
              updatedInput: { filePath: "moved.txt", content: "m" },
              additionalContext: "EARLY-CONTEXT",
            },
          }),
        },
      ],
    },
  },
  ".claude/settings.json": {
    hooks: { PreToolUse: [{ matcher: "Edit|Write", hooks: [{ type: "command", command: record("claude.log") }] }] },
  },
  ".github/hooks/old/save.json": { event: "onFileSave", script: "touch saved" },
  ".github/agents/strict.agent.md": markdown("hooks:\n  PreToolUse:\n    - command: exit 2"),
  // No executable bit.
  "scripts/guard.sh": new TextEncoder().encode(
    `#!/bin/sh\nif grep -q "$WORD"; then echo '{"permissionDecision":"deny","permissionDecisionReason":"GUARD-REASON"}'; fi\n`,
  ),
  "leak.txt": "TOP-SECRET",
}

describe.each(hosts)("$name", (host) => {
  const { call } = host
  let project
  beforeAll(async () => {
    const permission = { bash: { "*": "allow", "touch asked*": "ask", "touch forbidden": "deny" } }
    project = await openProject(host, { files, config: { permission } })
  })
  const shell = (command, settings = {}) => project.prompt("go", [call.shell(command)], settings)

  test("a hook blocks a command, from its cwd and with its env", async () => {
    expect((await shell("touch blocked")).results[0]).toContain("GUARD-REASON")
    expect(project.exists("blocked")).toBe(false)
  })

  test("exit code 2, a crash and permissionRequest deny the call", async () => {
    const { results } = await project.prompt(
      "go",
      ["exit-two", "crash", "refused"].map((name) => call.shell(`touch ${name}`)),
    )
    expect(results).toEqual(
      ["TWO-REASON", "exit code 7", "NOT-PERMITTED"].map((reason) => expect.stringContaining(reason)),
    )
    expect(["exit-two", "crash", "refused"].filter(project.exists)).toEqual([])
  })

  test("a timeout kills the hook's process group and lets the call go on", async () => {
    await shell("touch slow")
    expect(project.exists("slow")).toBe(true)
    const state = () =>
      Bun.spawnSync([
        "ps",
        "-o",
        "stat=",
        "-p",
        readFileSync(join(project.dir, "child.pid"), "utf8").trim(),
      ]).stdout.toString()
    await until(() => /^(Z|$)/.test(state()))
  })

  test("a hook rewrites arguments", async () => {
    const { results } = await project.prompt("go", [call.shell("touch original"), call.write("move-me.txt", "x")])
    expect(["original", "rewritten", "move-me.txt", "moved.txt"].filter(project.exists)).toEqual([
      "rewritten",
      "moved.txt",
    ])
    expect(results[1]).toContain("EARLY-CONTEXT")
  })

  test("a hook adds context to a result, or replaces it", async () => {
    const { results, last } = await project.prompt("go", [call.shell("echo annotate"), call.read("leak.txt")])
    expect(results).toEqual([expect.stringMatching(/annotate[\s\S]*ADDED-CONTEXT/), "REDACTED"])
    expect(last.all).not.toContain("TOP-SECRET")
  })

  test("allow spares the question, but never beats a denial", async () => {
    await project.prompt("go", [call.shell("touch asked-1"), call.shell("touch forbidden")], { reply: "never" })
    expect(["asked-1", "forbidden"].filter(project.exists)).toEqual(["asked-1"])
  })

  test("ask asks on 2.x and denies on 1.x", async () => {
    const { asks, results } = await shell("touch doubtful")
    expect([asks.length, project.exists("doubtful")]).toEqual(host.major === 2 ? [1, true] : [0, false])
    if (host.major === 1) expect(results[0]).toContain("DOUBT")
  })

  test("each form gets its own payload and tool names, and arguments stay off the command line", async () => {
    const content = "$(touch injected) `touch injected`"
    await project.prompt("go", [call.write("form.txt", content)])
    const path = join(project.dir, "form.txt")
    const [cli, vscode, claude] = ["cli", "vscode", "claude"].map((form) => project.payloads(`${form}.log`).at(-1))
    expect(cli).toMatchObject({
      toolName: "create",
      toolInput: { path, file_text: content },
      cwd: project.dir,
      timestamp: expect.any(Number),
    })
    expect(JSON.parse(cli.toolArgs)).toEqual({ path, file_text: content })
    expect(vscode).toMatchObject({
      hook_event_name: "PreToolUse",
      tool_name: "create_file",
      tool_input: { filePath: path },
      timestamp: expect.any(String),
    })
    expect(claude).toMatchObject({
      tool_name: "Write",
      tool_input: { file_path: path, content },
      session_id: cli.sessionId,
    })
    expect(["injected", "saved"].filter(project.exists)).toEqual(["saved"])
  })

  test("a call that matches no hook starts none", async () => {
    const before = ["cli.log", "claude.log"].map((log) => project.payloads(log).length)
    await project.prompt("go", [call.read("scripts/guard.sh")])
    expect(["cli.log", "claude.log"].map((log) => project.payloads(log).length)).toEqual(before)
    expect(project.payloads("vscode.log").at(-1).tool_name).toBe("read_file")
  })

  test("an agent's hooks run for that agent alone", async () => {
    await shell("touch by-strict", { agent: "strict" })
    await shell("touch by-build")
    expect(["by-strict", "by-build"].filter(project.exists)).toEqual(["by-build"])
  })

  test("postToolUseFailure runs, and on 2.x adds its advice", async () => {
    const { results } = await project.prompt("go", [call.read("missing.txt")])
    expect((await until(() => project.payloads("failure.log")[0])).error).toContain("missing.txt")
    expect(results[0].includes("RECOVERY-HINT")).toBe(host.major === 2)
  })

  test("an http hook gets the payload", async () => {
    const { results } = await project.prompt("go", [{ tool: "glob", args: { pattern: "*.txt" } }])
    expect(posted.at(-1)).toMatchObject({ toolName: "glob", toolResult: { resultType: "success" } })
    expect(results[0]).toContain("FROM-HTTP")
  })

  test("notification hears of a question", async () => {
    expect((await shell("touch asked")).asks).toHaveLength(1)
    expect((await until(() => project.payloads("notification.log")[0])).notification_type).toBe("permission_prompt")
  })
})
