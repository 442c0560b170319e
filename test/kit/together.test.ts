import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { markdown } from "../support/files.ts"
import { hosts } from "../support/host.ts"
import { built, kit, until, write } from "../support/sandbox.ts"
import { NAME, serving, standIn } from "../tailshare/stand-in.ts"
import { example, PLUGINS } from "./example.ts"

// The hosts load plugins in the order of their file names.
const orders = [PLUGINS, PLUGINS.toReversed()].map((order) => [order.join(", "), order] as const)

describe.each(hosts)("$name", (host) => {
  const { call } = host
  let server
  beforeAll(async () => {
    server = await host.start({ env: standIn({ config: serving({ "8443/": "http://127.0.0.1:3000" }) }).env })
  })
  afterAll(() => server.stop())

  test.each(orders)("the examples work with %s", async (_, order) => {
    const { dir, team } = await example()
    team.commit({
      "agents/reviewer.md": "TEAM-REVIEWER",
      "agents/limited.md": markdown("tools: { bash: false }", "TEAM-LIMITED"),
    })
    write(dir, { ".github/agents/manual.agent.md": markdown("disable-model-invocation: true", "MANUAL-AGENT") })
    for (const args of [
      ["remote", "add", team.url],
      ["trust", "--yes"],
    ])
      expect((await kit(args, { cwd: dir, env: server.env })).code).toBe(0)
    const files = Object.fromEntries(
      order.map((name, index) => [`.opencode/plugins/${index}-${name}.js`, readFileSync(built(name))]),
    )
    const project = await server.open({ dir, files, config: { permission: { bash: "allow" } } })

    const { first } = await until(async () =>
      [await project.prompt("hello")].find((turn) => turn.first.system.includes("tailshare")),
    )
    expect(first.system).toContain("whole cents")
    expect(first.system).toContain("Ask before adding a dependency")

    const steps = [
      call.skill("commit-style"),
      call.skill("release-notes"),
      call.read("src/price.js"),
      call.shell("echo http://localhost:3000/a"),
      call.shell("git push --force"),
    ]
    const expected = [
      "imperative subject",
      "git log",
      "Export named functions",
      `https://${NAME}:8443/a`,
      "Open a pull request",
    ]
    expect((await project.prompt("go", steps)).results).toEqual(expected.map((text) => expect.stringContaining(text)))
    expect((await project.command("standup", "Monday")).first.user).toContain("since Monday")

    // The project's agent beats the team's, and the guard holds both kinds to their limits.
    const review = await project.command("explain", "withTax", [call.delegate("general"), call.write("escaped", "x")], {
      allowAll: true,
    })
    expect(review.first.all).toMatch(/Report faults first[\s\S]*Explain withTax/)
    const limited = await project.prompt("go", [call.shell("touch escaped")], { agent: "limited", allowAll: true })
    expect([limited.first.system.includes("TEAM-LIMITED"), existsSync(join(dir, "escaped"))]).toEqual([true, false])
    // One plugin's limits bind the other's agents.
    const { requests } = await project.prompt("go", [call.delegate("manual")], { agent: "tester" })
    expect(requests.map(({ system }) => system.includes("Write the missing tests"))).toEqual([true, true])
  })
})
