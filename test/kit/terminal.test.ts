import { describe, expect, test } from "bun:test"
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { count } from "../support/files.ts"
import { hosts, prepareProject } from "../support/host.ts"
import { built, isolatedEnv, until } from "../support/sandbox.ts"
import { hasTmux, terminal } from "../support/terminal.ts"
import { example, PLUGINS } from "./example.ts"

describe.skipIf(!hasTmux)("on a terminal", () => {
  test("the picker installs what is ticked, trust asks first, and doctor reports", async () => {
    const { dir } = await example()
    const options = { cwd: dir, env: isolatedEnv() }
    const picker = terminal(["node", built("opencode-kit"), "install"], options)
    await picker.shows(/What do you want to install[\s\S]*mcp-bridge/)
    picker.press("Space", "Down", "Down", "Space", "Enter")
    await picker.shows(/exit 0/)
    expect(readdirSync(join(dir, ".opencode/plugins")).sort()).toEqual(["copilot-adapter.js", "hierarchy-guard.js"])

    for (const [key, ending] of [
      ["Enter", /exit 1/],
      ["y", /Trusted[\s\S]*exit 0/],
    ] as const) {
      const trust = terminal(["node", built("opencode-kit"), "trust"], options)
      await trust.shows(/no-force-push\.sh[\s\S]*with your rights/)
      trust.press(key)
      await trust.shows(ending)
    }

    const doctor = terminal(["node", built("opencode-kit"), "doctor"], options)
    expect(await doctor.shows(/exit \d/)).toMatch(/copilot-adapter[\s\S]*exit 0/)
  })

  test.each(hosts)("$name shows imported agents and commands, and each notice once", async (host) => {
    const { dir, team } = await example()
    const repositories = [{ url: team.url }, { url: `${team.url}-misspelt` }]
    const { model } = await prepareProject({
      dir,
      plugins: PLUGINS,
      files: { ".opencode/remote-config.json": { repositories } },
    })
    model.steps.push("FIRST-ANSWER", "SECOND-ANSWER")
    const ui = terminal([host.bin, ...(host.major === 2 ? ["--standalone"] : [])], { cwd: dir, env: isolatedEnv() })
    await ui.shows(/Build/)
    ui.type("hello")
    await ui.shows(/hello/)
    ui.press("Enter")
    await ui.shows(/FIRST-ANSWER/)
    await ui.shows(/copilot-adapter: Off until you trust[\s\S]*remote-sync:|remote-sync:[\s\S]*copilot-adapter: Off/)
    expect(model.requests[0].body.messages.filter(({ content }) => content === "")).toEqual([])
    ui.type("again")
    await ui.shows(/again/)
    ui.press("Enter")
    const last = await ui.shows(/SECOND-ANSWER/)
    expect(count(last, "copilot-adapter:")).toBeLessThanOrEqual(1)
    // Anything that a plugin printed would land in the first column, which the interfaces leave blank.
    expect(last).not.toMatch(/^\w/m)

    for (const [typed, listed] of [
      ["/expl", /Explain a function/],
      ["/stand", /Summarise recent work/],
      ["@revi", /@reviewer/],
      ["@test", /@tester/],
    ] as const) {
      ui.type(typed)
      await ui.shows(listed)
      ui.press("Escape")
      await until(() => !listed.test(ui.screen()))
      ui.press("C-u")
      await until(() => !ui.screen().includes(typed))
    }
    ui.stop()
  })
})
