import { expect, test } from "bun:test"
import { readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { machine, skill, tree } from "./machine.ts"

const url = (login) => `https://${login}example.test/a`

test("init copies the set-up without its secrets, and the result applies with no drift", async () => {
  const permission = { read: { "*": "allow", "*.key": "deny" } }
  const settings = (key, team, login, token) => ({
    permission,
    provider: { openrouter: { options: { apiKey: key } } },
    mcp: {
      docs: { type: "remote", url: url(`${login}@`), headers: { "X-Team": team } },
      github: { type: "local", command: ["gh"], environment: { GITHUB_TOKEN: token } },
    },
  })
  const { run, home, config } = machine(
    {},
    {
      "opencode.jsonc": `// hidden0\n${JSON.stringify(settings("hidden1", "hidden2", "me:hidden3", "hidden4"))}`,
      "remote-config.json": { repositories: [{ url: url("me:hidden5@") }] },
      "AGENTS.md": "Rules",
      "service.json": "hidden6",
      "skills/a/SKILL.md": skill("a"),
      "skills/a/run.sh": "#!/bin/sh\n",
      "skills/a/.env": "hidden7",
      "skills/a/node_modules/b.js": "",
    },
  )
  symlinkSync("..", join(config, "skills/a/loop"))
  const from = join(home, "new")
  await run(["init", "--from", from, "--dry-run"])
  expect(tree(from)).toBeUndefined()

  const result = await run(["init", "--from", from])
  const read = (name) => JSON.parse(readFileSync(join(from, name), "utf8"))
  expect(result.code).toBe(0)
  expect(JSON.stringify([result, tree(from)])).not.toContain("hidden")
  expect(read("opencode.base.json")).toMatchObject(
    settings("{env:OPENROUTER_API_KEY}", "{env:DOCS_X_TEAM}", "{env:DOCS_URL_CREDENTIALS}", "{env:GITHUB_TOKEN}"),
  )
  expect(result.stdout).toMatch(/OPENROUTER_API_KEY +provider.openrouter.options.apiKey/)
  expect(read("remote-config.json").repositories).toEqual([{ url: url("") }])
  expect(read("overlays/plain.json")).toEqual({})
  expect(read("overlays/beeper-client.json").mcp.beeper.command).toContain("{env:BEEPER_SSH_HOST}")
  expect(tree(join(from, "skills/a"))).toMatchObject({ "SKILL.md": `644 ${skill("a")}`, "run.sh": "755 #!/bin/sh\n" })
  expect(await run(["init", "--from", from, "--force"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("exists already"),
  })

  const fresh = machine()
  await fresh.run(["apply", "--from", from])
  expect((await fresh.run([])).code).toBe(0)
})

test("the machine that a profile came from has no drift once it is applied", async () => {
  const beeper = { type: "local", command: ["ssh", "desk", "bridge"] }
  const live = {
    "opencode.json": { mcp: { servers: { beeper } } },
    "AGENTS.md": "Rules",
    "skills/a/SKILL.md": skill("a"),
  }
  const { run, home, text } = machine({}, live)
  const from = join(home, "new")
  expect((await run(["init", "--from", from])).stdout).toContain('role is "beeper-client"')
  expect((await run(["apply", "--from", from])).stderr).toContain('the MCP server "beeper"')
  expect((await run(["apply", "--from", from, "--role", "beeper-client"])).stderr).toContain(
    "will not follow its changes",
  )
  expect(JSON.parse(text()).mcp).toEqual({ servers: { beeper } })
  expect((await run([])).code).toBe(0)
})
