import { machine, skill } from "../profile/machine.ts"
import { built, temporaryFolder } from "../support/sandbox.ts"
import { type Figure, median, ms, runProcess } from "./measure.ts"

export default async function* (): AsyncGenerator<Figure> {
  const checks = []
  for (const [skills, rounds] of [
    [10, 9],
    [1000, 9],
    [10_000, 3],
  ]) {
    const { from, env, git } = machine(profileOf(skills))
    git("init")
    git("add", ".")
    const node = (args, status = 0) => runProcess("node", args, { env, status }).ms
    const profile = (action, status = 0) => node([built("opencode-kit"), "profile", action, "--from", from], status)
    const cycles = []
    // These change the machine, so they run in a fixed order.
    for (let round = 0; round < rounds; round++) {
      cycles.push({
        start: node(["-e", "0"]),
        "check, all drift": profile("check", 1),
        apply: profile("apply"),
        check: profile("check"),
        "apply, no change": profile("apply"),
        init: node([built("opencode-kit"), "profile", "init", "--from", temporaryFolder()]),
        unlink: profile("unlink"),
        restore: profile("restore"),
        secrets: profile("secrets"),
      })
    }
    const typical = (name) => median(cycles.map((cycle) => cycle[name]))
    const start = typical("start")
    checks.push(typical("check") - start)
    for (const name of Object.keys(cycles[0]).slice(1)) {
      yield {
        name: `\`profile\` ${name}, ${skills} skills, beyond Node's start`,
        value: typical(name) - start,
        unit: "ms",
        atMost: name.startsWith("check") && skills === 1000 ? 150 : undefined,
        detail: `${(typical(name) / start).toFixed(1)}× Node's start of ${ms(start)}`,
      }
    }
  }
  yield { name: "`profile` check, 10000 skills against 1000", value: checks[2] / checks[1], unit: "×", atMost: 10 }
}

/** The config grows with the skills: a rule for every tenth, and a server for every hundredth. */
function profileOf(skills) {
  const each = (amount, entry) => Object.fromEntries(Array.from({ length: amount }, (_, index) => entry(index)))
  const server = { type: "remote", url: "https://example.test/mcp", headers: { Authorization: "Bearer {env:HOME}" } }
  return {
    ...each(skills, (index) => [`skills/s${index}/SKILL.md`, skill(`s${index}`) + "Do the next step.\n".repeat(100)]),
    "AGENTS.md": "Rules",
    "opencode.base.json": {
      permission: { bash: each(skills / 10, (index) => [`tool${index} *`, "deny"]) },
      mcp: each(Math.ceil(skills / 100), (index) => [`server${index}`, server]),
    },
  }
}
