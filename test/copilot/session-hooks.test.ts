import { beforeAll, describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { hosts } from "../support/host.ts"
import { until, write } from "../support/sandbox.ts"
import { answer, openProject, record } from "./trusted.ts"

const stopOnce = answer('stop_hook_active":false', { decision: "block", reason: "KEEP-GOING" })
const hooks = {
  sessionStart: [
    { bash: `${record("start.log")}; echo '{"additionalContext":"START-CONTEXT"}'` },
    { type: "prompt", prompt: "START-PROMPT" },
  ],
  userPromptSubmitted: [{ bash: record("prompt.log") }],
  UserPromptSubmit: [{ command: "if grep -q unwelcome; then echo NO-THANKS >&2; exit 2; fi" }],
  userPromptTransformed: [{ bash: answer("password", { modifiedTransformedPrompt: "CLEANED" }) }],
  agentStop: [{ bash: `if [ -e once ]; then ${stopOnce}; elif [ -e always ]; then ${record("always")}; exit 2; fi` }],
  subagentStart: [{ bash: `echo '{"additionalContext":"CHILD-CONTEXT"}'`, matcher: "general" }],
  subagentStop: [{ bash: stopOnce }],
  notification: [{ bash: record("idle.log"), matcher: "agent_idle" }],
  preCompact: [{ bash: record("compact.log") }],
  errorOccurred: [{ bash: record("error.log") }],
  sessionEnd: [{ bash: record("end.log") }],
}
const files = {
  ".github/hooks/all.json": { version: 1, hooks },
  ".github/hooks/old.json": { event: "onChatStart", script: "touch chat-started" },
}

describe.each(hosts)("$name", (host) => {
  let project
  beforeAll(async () => {
    project = await openProject(host, { files })
  })
  const payloadsOf = (log, session) => project.payloads(log).filter(({ sessionId }) => sessionId === session.id)

  test("sessionStart runs once and adds context; userPromptSubmitted runs for each prompt", async () => {
    const session = await project.session()
    expect((await session.prompt("one")).first.all).toMatch(/START-CONTEXT\s+START-PROMPT/)
    await session.prompt("two")
    expect(payloadsOf("start.log", session)).toMatchObject([{ source: "new", initialPrompt: "one" }])
    expect(payloadsOf("prompt.log", session).map(({ prompt }) => prompt)).toEqual(["one", "two"])
    expect(project.exists("chat-started")).toBe(true)
  })

  test("a hook refuses a prompt, or rewrites it", async () => {
    const before = project.model.requests.length
    await expect(project.prompt("unwelcome")).rejects.toThrow()
    expect(project.model.requests).toHaveLength(before)
    const { first } = await project.prompt("my password is 123")
    expect([first.user.includes("CLEANED"), first.all.includes("123")]).toEqual([true, false])
  })

  test("subagentStart adds context, and subagentStop forces another turn before the parent goes on", async () => {
    const { requests } = await project.prompt("go", [host.call.delegate("general"), "FIRST-ANSWER", "SECOND-ANSWER"])
    expect(requests[1].all).toContain("CHILD-CONTEXT")
    expect(requests[2].last).toContain("KEEP-GOING")
    expect(requests[3].last).toContain("SECOND-ANSWER")
  })

  test("preCompact, errorOccurred and sessionEnd run", async () => {
    const session = await project.session()
    await session.prompt("hello")
    await session.compact()
    expect(payloadsOf("compact.log", session)).toHaveLength(1)
    await session.prompt("fail", [{ status: 400 }]).catch(() => undefined)
    expect((await until(() => payloadsOf("error.log", session)[0])).error.message).toContain("scripted failure")
    await session.remove()
    expect((await until(() => payloadsOf("end.log", session)[0])).reason).toBe("user_exit")
  })

  test("notification tells that the agent has finished", async () => {
    const session = await project.session()
    await session.prompt("hello")
    expect((await until(() => payloadsOf("idle.log", session)[0])).notification_type).toBe("agent_idle")
  })

  test("a stop hook forces another turn, at most eight times", async () => {
    const stopping = await openProject(host, { files: { ...files, once: "", ".github/agents/worker.md": "WORKER" } })
    await stopping.prompt("hello", [], { agent: "worker" })
    expect((await until(() => stopping.model.requests[1])).last).toContain("KEEP-GOING")
    expect(stopping.model.requests[1].system).toContain("WORKER")

    const looping = await openProject(host, { files: { ...files, always: "" } })
    write(looping.dir, { always: "{}\n" })
    await looping.prompt("hello")
    await until(() => looping.payloads("always").length === 10)
    await looping.close()
    expect([stopping.model.requests.length, looping.model.requests.length]).toEqual([2, 9])
  })

  test("in `opencode run`, with COPILOT_ADAPTER_TRUST, stop and end hooks run", async () => {
    const run = await host.run({
      plugins: ["copilot-adapter"],
      files: { ...files, once: "" },
      env: { COPILOT_ADAPTER_TRUST: "1" },
    })
    expect(existsSync(join(run.dir, "end.log"))).toBe(true)
    expect(run.last.last).toContain("KEEP-GOING")
  })
})
