// Set CORPUS to a folder laid out like .github, such as a checkout of github/awesome-copilot, to time that too.
import { cpSync } from "node:fs"
import { join } from "node:path"
import { built, gitProject, isolatedEnv } from "../support/sandbox.ts"
import { copilotFiles } from "./content.ts"
import { type Figure, interleaved, loadPlugins, ms, runProcess } from "./measure.ts"

// The floor: find and read the same files, and do nothing with them.
const READ = `import { readdirSync, readFileSync } from "node:fs"
const start = performance.now()
const read = (folder) => {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) read(folder + "/" + entry.name)
    else readFileSync(folder + "/" + entry.name, "utf8")
  }
}
read(".github")
console.log(performance.now() - start)`

export default async function* (): AsyncGenerator<Figure> {
  const env = isolatedEnv()
  const load = (generation, cwd, more = {}) =>
    loadPlugins(generation, [built("copilot-adapter")], { cwd, env: { ...env, ...more } })
  const empty = gitProject()
  const idle = await interleaved(21, { 1: () => load(1, empty).ms, 2: () => load(2, empty).ms })
  for (const generation of [1, 2])
    yield { name: `No .github, ${generation}.x`, value: idle[generation], unit: "ms", atMost: 10 }

  const projects: Record<string, string> = {}
  if (process.env.CORPUS) {
    projects.corpus = gitProject()
    cpSync(process.env.CORPUS, join(projects.corpus, ".github"), { recursive: true })
  }
  for (const [name, scale] of Object.entries({ "24 files": 0.04, "538 files": 1, "5,371 files": 10 }))
    projects[name] = gitProject(copilotFiles(scale))

  const costs = {}
  for (const [name, cwd] of Object.entries(projects)) {
    await Bun.write(join(cwd, "read.js"), READ)
    const read = () => Number(runProcess(process.execPath, ["read.js"], { cwd, env }).stdout)
    const times = await interleaved(name === "5,371 files" ? 5 : 15, {
      read,
      1: () => load(1, cwd).ms,
      2: () => load(2, cwd).ms,
    })
    costs[name] = { ms: times[1], megabytes: load(1, cwd).megabytes }
    for (const generation of [1, 2]) {
      const [value, detail] = [times[generation] / times.read, `${ms(times[generation])} and ${ms(times.read)}`]
      yield {
        name: `Load against reading, ${name}, ${generation}.x`,
        value,
        unit: "×",
        atMost: name === "corpus" ? 2.5 : undefined,
        detail,
      }
    }
  }
  for (const [cost, label] of Object.entries({ ms: "time", megabytes: "memory" })) {
    yield {
      name: `Ten times the files: ${label}`,
      value: costs["5,371 files"][cost] / costs["538 files"][cost],
      unit: "×",
      atMost: 10,
    }
  }

  for (const generation of [1, 2]) {
    const { hooks } = load(generation, projects.corpus ?? projects["538 files"], { TIME_HOOKS: "1" })
    for (const [name, { first, later }] of Object.entries<any>(hooks)) {
      yield {
        name: `Added to a ${name} call, ${generation}.x`,
        value: later,
        unit: "ms",
        atMost: 0.2,
        detail: `the first takes ${ms(first)}`,
      }
    }
  }
}
