import {
  defineCommand,
  formatProblem,
  formatTable,
  printable,
  subcommands,
  UsageError,
  unknownName,
} from "@opencode-kit/core"
import {
  type Explanation,
  explain,
  formatRule,
  type LoggedRefusal,
  loadSettings,
  readRefusals,
  resolvedAgents,
} from "@opencode-kit/hierarchy-guard/kit"

const json = { type: "boolean", description: "Print JSON" } as const

const logCommand = defineCommand({
  summary: "Show the calls that were refused most recently, in every project",
  options: {
    limit: { type: "string", short: "n", value: "COUNT", description: "How many to show (default 20)" },
    json,
  },
  examples: ["opencode-kit guard log", "opencode-kit guard log -n 100 --json"],
  run({ limit = "20", json }) {
    if (!/^[1-9]\d*$/.test(limit)) throw new UsageError(`--limit must be a whole number above 0, not "${limit}".`)
    const refusals = readRefusals().slice(-Number(limit))
    if (json) console.log(JSON.stringify(refusals, null, 2))
    else if (refusals.length === 0) console.error("Nothing has been refused.")
    else console.log(formatTable([["TIME", "AGENT", "CALL", "WHY", "PROJECT"], ...refusals.map(refusalRow)]))
    return 0
  },
})

const explainCommand = defineCommand({
  summary: "Show an agent's effective rules in this folder, and whom it can delegate to",
  positionals: ["[agent]"],
  options: {
    opencode: { type: "string", value: "PROGRAM", description: "The OpenCode to ask (default: opencode)" },
    json,
  },
  examples: ["opencode-kit guard explain", "opencode-kit guard explain plan --opencode opencode2"],
  async run({ opencode, json }, [name]) {
    const { delegation, problems } = loadSettings(process.cwd())
    for (const problem of problems) console.error(printable(formatProblem(problem)))
    const resolved = await resolvedAgents(process.cwd(), opencode)
    if (!resolved.isCurrent) console.error(`OpenCode cannot be run, so these are its agents as of ${resolved.time}.`)
    const chosen = resolved.agents.filter(({ agent, isHidden, isSubagent }) =>
      name === undefined ? isSubagent || !isHidden : agent === name,
    )
    const names = resolved.agents.map(({ agent }) => agent)
    if (name !== undefined && chosen.length === 0) throw unknownName("agent", name, names)
    const agents = chosen.map((policy) => explain(policy, resolved, delegation))
    if (json) console.log(JSON.stringify({ delegation, agents }, null, 2))
    else console.log([`Delegation: ${delegation}`, ...agents.map(explanationText)].join("\n\n"))
    return problems.length > 0 ? 1 : 0
  },
})

export const guard = defineCommand({
  summary: "See what hierarchy-guard enforces and what it has refused.",
  subcommands: subcommands({ log: logCommand, explain: explainCommand }),
  examples: ["opencode-kit guard log", "opencode-kit guard explain plan"],
})

function refusalRow({
  time,
  agent,
  action,
  target,
  deniedTo,
  rule,
  origin,
  cause,
  directory,
}: LoggedRefusal): string[] {
  const why = [cause, rule && `${deniedTo} has ${rule}, from ${origin}`].filter(Boolean).join("; ")
  return [time.replace(/\.\d+Z$/, "Z"), agent, target ? `${action} ${target}` : action, why, directory]
}

function explanationText({ agent, rules, delegates }: Explanation): string {
  const ruleRows = rules.map(({ effect, action, resource, origin }) => [effect, action, resource, origin])
  const delegateRows = delegates.map(({ agent, inherits, keeps }) => {
    const parts = Object.entries({ inherits, keeps }).filter(([, list]) => list.length > 0)
    return [agent, parts.map(([verb, list]) => `${verb} ${list.map(formatRule).join(", ")}`).join("; ")]
  })
  return [
    printable(agent),
    "  Rules (the last that matches decides):",
    formatTable(ruleRows, "    "),
    delegates.length > 0 ? `  Can delegate to:\n${formatTable(delegateRows, "    ")}` : "  Cannot delegate.",
  ].join("\n")
}
