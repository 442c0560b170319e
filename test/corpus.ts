// Usage: bun run corpus <folder laid out like .github>
// Loads the folder in both real hosts and checks that nothing is lost. Nothing in it is run: it is never trusted.
import { cpSync, readFileSync } from "node:fs"
import { basename, join } from "node:path"
import { inspect } from "@opencode-kit/copilot-adapter/kit"
import { hosts } from "./support/host.ts"
import { gitProject, isolatedEnv } from "./support/sandbox.ts"

// What a declared name must give. Kept apart from the product's own table, and read with a strict YAML parser.
const NEEDS: [declared: RegExp, tool: string][] = [
  [/^(\*|read|search|codebase|(read|search)\/(readFile|codebase))$/i, "read"],
  [/^(\*|search|codebase|search\/(codebase|textSearch))$/i, "grep"],
  [/^(\*|edit|editFiles|edit\/(editFiles|createFile))$/i, "edit"],
  [
    /^(\*|execute|shell|runCommands|terminalCommand|runTasks|runTests|execute\/(runInTerminal|createAndRunTask))$/i,
    "shell",
  ],
  [/^(\*|web|fetch|web\/fetch)$/i, "webfetch"],
  [/^(\*|agent|runSubagent|agent\/runSubagent)$/i, "delegate"],
]

const folder = process.argv[2]
if (!folder) throw new Error("Usage: bun run corpus <folder laid out like .github>")
const dir = gitProject()
cpSync(folder, join(dir, ".github"), { recursive: true })
const list = (glob) => [...new Bun.Glob(`.github/${glob}`).scanSync({ cwd: dir, dot: true })]
const [agents, instructions, skills, hookFiles] = [
  "agents/**/*.md",
  "instructions/**/*.instructions.md",
  "skills/**/SKILL.md",
  "hooks/**/*.json",
].map(list)
const frontMatter = (file): any =>
  Bun.YAML.parse(/^---\n([\s\S]*?)\n---/.exec(readFileSync(join(dir, file), "utf8"))?.[1] ?? "{}") ?? {}

let failures = 0
function report(label, all, isFine) {
  const failed = all.filter((item) => !isFine(item))
  failures += failed.length
  console.log(
    `  ${label}: ${all.length - failed.length} of ${all.length}${failed.map((item) => `\n    not ${item}`).join("")}`,
  )
}

for (const host of hosts) {
  console.log(host.name)
  const project = await host.open({ dir, plugins: ["copilot-adapter"] })
  const { first } = await project.prompt("hello")
  const loadedAgents = (await project.agents()).map(({ id }) => id)
  const loadedSkills = (await project.skills()).map(({ id }) => id)
  const nameOf = (file) => [`${stem(file)}-copilot`, stem(file)].find((name) => loadedAgents.includes(name))
  report("agents", agents, nameOf)
  report("instructions", instructions, (file) => first.system.includes(file))
  report("skills", skills, (file) => loadedSkills.includes(frontMatter(file).name))

  const lacking = new Set()
  for (const file of agents.filter(nameOf)) {
    const declared = [frontMatter(file).tools ?? "*"].flat()
    const { tools } = (await project.prompt("hello", [], { agent: nameOf(file) })).first
    const needed = NEEDS.filter(([name]) => declared.some((entry) => name.test(entry))).map(
      ([, tool]) => host.call.names[tool] ?? tool,
    )
    if (needed.some((tool) => !tools.includes(tool))) lacking.add(file)
  }
  report("agents offered every tool that they declare", agents, (file) => !lacking.has(file))
}

console.log("doctor")
process.env = isolatedEnv()
const { items, problems } = inspect(dir)
const has = (kind, file) => items.some((item) => item.kind.startsWith(kind) && item.source === join(dir, file))
report("hook files", hookFiles, (file) => has("hook", file))
report(
  "agents' MCP entries",
  agents.filter((file) => frontMatter(file)["mcp-servers"]),
  (file) => has("server", file),
)
report("files with no error but an unset variable", [...agents, ...instructions, ...skills, ...hookFiles], (file) =>
  problems.every(
    (problem) =>
      problem.file !== join(dir, file) || problem.severity === "note" || problem.message.includes("no value for"),
  ),
)
process.exit(failures > 0 ? 1 : 0)

function stem(file) {
  return basename(file).replace(/(\.agent)?\.md$/, "")
}
