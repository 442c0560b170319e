import { rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { PLUGINS } from "../kit/example.ts"
import { gitServer } from "../remote/git-server.ts"
import { markdown } from "../support/files.ts"
import { hosts, pluginFiles } from "../support/host.ts"
import { built, gitProject, isolatedEnv, kit, temporaryFolder, write } from "../support/sandbox.ts"
import { copilotFiles, skill } from "./content.ts"
import { type Figure, interleaved, loadPlugins, median, ms, runProcess } from "./measure.ts"

export default async function* (): AsyncGenerator<Figure> {
  yield* idle()
  yield* commands()
  yield* firstRequest()
}

async function* idle(): AsyncGenerator<Figure> {
  const options = { cwd: write(gitProject(), { "empty.js": "" }), env: isolatedEnv() }
  const load = (generation) =>
    loadPlugins(
      generation,
      PLUGINS.map((name) => built(name)),
      options,
    )
  const bun = () => runProcess(process.execPath, ["empty.js"], options).ms
  const times = await interleaved(21, { bun, 1: () => load(1).ms, 2: () => load(2).ms })
  for (const generation of [1, 2]) {
    const detail = `Bun starts in ${ms(times.bun)}`
    yield {
      name: `Four plugins with nothing to do, ${generation}.x`,
      value: times[generation],
      unit: "ms",
      atMost: 25,
      detail,
    }
    yield { name: `Their memory, ${generation}.x`, value: load(generation).megabytes, unit: "MB", atMost: 10 }
  }
}

async function* commands(): AsyncGenerator<Figure> {
  // Asking OpenCode for its version is OpenCode's time, so `doctor` finds none here.
  const env = { ...isolatedEnv(), PATH: dirname(Bun.which("node")) }
  const hook = {
    ".github/hooks/h.json": { hooks: { sessionStart: [{ bash: "true" }] } },
    ...pluginFiles(PLUGINS),
    "empty.js": "",
  }
  const [small, large, tenfold] = [0.04, 1, 10].map((scale) => gitProject({ ...copilotFiles(scale), ...hook }))
  const fresh = temporaryFolder()
  const clear = () => rmSync(join(fresh, ".opencode"), { recursive: true, force: true })
  const cases: [string, string[], string, number?, (() => unknown)?][] = [
    ["--help", ["--help"], small, 60],
    ["install copilot-adapter", ["install", "copilot-adapter"], fresh, 60, clear],
    ["install --all", ["install", "--all"], fresh, 60, clear],
    ["uninstall --all", ["uninstall", "--all"], fresh, undefined, () => kit(["install", "--all"], { cwd: fresh, env })],
    ["trust, 24 files", ["trust", "--yes"], small],
    ["doctor, 24 files", ["doctor"], small],
    ["doctor, 538 files", ["doctor"], large],
    ["doctor, 5,371 files", ["doctor"], tenfold],
  ]
  for (const [name, args, cwd, atMost, prepare] of cases) {
    const times = await interleaved(cwd === tenfold ? 3 : 11, {
      node: () => runProcess("node", ["empty.js"], { cwd: small, env }).ms,
      kit: async () => {
        await prepare?.()
        return runProcess("node", [built("opencode-kit"), ...args], { cwd, env }).ms
      },
    })
    yield {
      name: `\`${name}\`, beyond Node's start`,
      value: times.kit - times.node,
      unit: "ms",
      atMost,
      detail: `Node starts in ${ms(times.node)}`,
    }
  }
}

function teamFiles(team) {
  const entries = Array.from({ length: 10 }, (_, n) => [
    [`skills/team${team}-${n}/SKILL.md`, skill(n, `team${team}`)],
    ...(n < 4
      ? ["agents", "commands"].map((kind) => [
          `${kind}/team${team}-${n}.md`,
          markdown(`description: Number ${n}`, "Do it well.\n".repeat(200)),
        ])
      : []),
  ])
  return Object.fromEntries(entries.flat())
}

/** The same content where OpenCode finds it by itself. Scoped instructions have no such place, and are left out. */
function asOpenCodesOwn(copilot, teams) {
  const moved = Object.entries<string>(copilot).flatMap(([path, text]) => {
    if (path.includes("/agents/")) return [[path.replace(".agent", ""), text.replace(/^(tools|model|name):.*\n/gm, "")]]
    return path.includes("/skills/") ? [[path, text]] : []
  })
  const alwaysOn = Object.entries<string>(copilot).filter(
    ([path, text]) => path.includes("copilot-") || text.includes("applyTo: '**'\n"),
  )
  return Object.fromEntries([
    ...moved.map(([path, text]) => [path.replace(".github", ".opencode"), text]),
    ...teams.flatMap(Object.entries).map(([path, text]) => [`.opencode/${path}`, text]),
    ["AGENTS.md", alwaysOn.map(([, text]) => text).join("\n")],
  ])
}

const PAIRS = Number(process.env.PAIRS ?? 16)

const NO_CONTENT = "the same, and no content at all"
const inertPlugins = Object.fromEntries(
  PLUGINS.map((id) => [
    `.opencode/plugins/${id}.js`,
    `// @bun\nexport default { id: "${id}", server: async () => ({}), setup() {} }`,
  ]),
)

async function* firstRequest(): AsyncGenerator<Figure> {
  const server = await gitServer()
  const teams = [0, 1, 2, 3, 4].map(teamFiles)
  const repositories = teams.map((files, n) => ({ url: server.repository(`team${n}`, files).url }))
  const copilot = copilotFiles(0.04)
  const own = asOpenCodesOwn(copilot, teams)
  const withKit = (refreshSeconds) => ({
    ...copilot,
    ...pluginFiles(PLUGINS),
    ".opencode/remote-config.json": { repositories, refreshSeconds },
  })
  const setUps = {
    own,
    "no kit (the noise)": own,
    "four plugins that do nothing": { ...own, ...inertPlugins },
    [NO_CONTENT]: inertPlugins,
    "kit, sources fresh": withKit(86_400),
    "kit, refreshing": withKit(0),
  }
  for (const host of hosts) {
    const runs = Object.entries(setUps).map(([name, files]) => ({
      name,
      dir: gitProject(files),
      home: temporaryFolder(),
      times: [],
    }))
    for (let round = 0; round <= PAIRS; round++) {
      for (const { name, dir, home, times } of [
        ...runs.slice(round % runs.length),
        ...runs.slice(0, round % runs.length),
      ]) {
        const { firstRequestMs, first } = await host.run({ dir, home })
        if (name !== NO_CONTENT && !JSON.stringify(first.body).includes("team4-9"))
          throw new Error("The content was not loaded")
        if (round > 0) times.push(firstRequestMs)
      }
    }
    const [base, ...others] = runs
    for (const { name, times } of others) {
      const value = (median(times.map((time, pair) => time / base.times[pair])) - 1) * 100
      const detail = `${ms(median(times))} and ${ms(median(base.times))}; ${PAIRS} pairs`
      yield {
        name: `Added to the first request, ${host.name}: ${name}`,
        value,
        unit: "%",
        atMost: name.startsWith("kit") ? 3 : undefined,
        detail,
      }
    }
  }
}
