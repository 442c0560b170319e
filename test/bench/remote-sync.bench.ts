import { rmSync } from "node:fs"
import { dirname, join } from "node:path"
import { gitServer } from "../remote/git-server.ts"
import { document, machine } from "../remote/machine.ts"
import { killAtRandom, startTogether } from "../remote/stress.ts"
import { built, exec, temporaryFolder } from "../support/sandbox.ts"
import { elapsed, type Figure, interleaved, ms, runProcess } from "./measure.ts"

export default async function* (): AsyncGenerator<Figure> {
  const server = await gitServer({ delayMs: 100 })
  const idle = machine()
  const { load } = await interleaved(21, { load: () => timeStart(idle) })
  yield { name: "Load and set up the plugin, with no config", value: load, unit: "ms" }

  yield* team(server)
  yield* largeRepository(server)

  const { killed, partial, litter } = await killAtRandom(200, 7)
  const detail = `${litter.length} files of litter`
  yield { name: `Partial content after ${killed} kills`, value: partial, unit: "times", atMost: 0, detail }
  const together = await startTogether(8)
  yield { name: "Partial content in 8 concurrent starts", value: together.partial, unit: "times", atMost: 0 }
}

async function* team(server): AsyncGenerator<Figure> {
  const repositories = Array.from({ length: 20 }, (_, index) =>
    packed(server, `team${index}`, content(`r${index}`, 50, 20)),
  )
  const config = { refreshSeconds: 3600, repositories: repositories.map(({ url }) => ({ url })) }
  const user = machine(config)
  const cold = await interleaved(3, {
    command: () => timeCold(user, () => user.remote("sync")),
    plugin: () => timeCold(user, () => user.start()),
    git: () => cloneAll(repositories, user.env),
  })
  yield ratio("Cold `remote sync` of 20 repositories, against `git clone` 8 at a time", cold.command, cold.git, 1.5)
  yield ratio("First start with them, against the same", cold.plugin, cold.git, 1.5)

  const folders = repositories.map(({ dir }) => dir)
  yield* warmStart("20 repositories", user, folders, 25, 1.5)
  const small = machine({ ...config, repositories: config.repositories.slice(0, 1) }, user.home)
  yield* warmStart("1 repository", small, folders.slice(0, 1), 5)

  const unchanged = await elapsed(() => succeed(user.remote("sync")))
  yield { name: "`remote sync` of 20 unchanged repositories", value: unchanged, unit: "ms" }
  const extra = packed(server, "extra", content("x", 50, 20)).url
  for (const args of [["add", extra], ["remove", extra], ["lock"]]) {
    const value = await elapsed(() => succeed(user.remote(...args)))
    yield { name: `\`remote ${args[0]}\`, beside 20 repositories`, value, unit: "ms" }
  }
  repositories[0].commit(content("next", 5, 2))
  for (const command of ["list", "outdated", "diff", "update", "prune"]) {
    yield {
      name: `\`remote ${command}\`, 1 of 20 changed`,
      value: await elapsed(() => user.remote(command)),
      unit: "ms",
    }
  }
}

async function* largeRepository(server): AsyncGenerator<Figure> {
  const { url } = packed(server, "thousand.git", content("k", 1000, 0))
  const user = machine([{ url }])
  const peer = join(dirname(require.resolve("skills/package.json")), "bin/cli.mjs")
  const skillsAdd = () => {
    const { dir: cwd, env } = machine()
    // A URL with one segment keeps it from asking outside services about the repository.
    return elapsed(() => succeed(exec("node", [peer, "add", url, "-s", "*", "-a", "opencode", "-y"], { cwd, env })))
  }
  const ours = await interleaved(3, {
    sync: () => timeCold(user, () => user.remote("sync")),
    git: () => cloneAll([{ url }], user.env),
  })
  const theirs = await skillsAdd()
  const detail = `${ms(ours.sync)} and ${ms(theirs)}; \`git clone\` takes ${ms(ours.git)}`
  yield {
    name: "1,000 skills: times faster than `skills add`",
    value: theirs / ours.sync,
    unit: "×",
    atLeast: 10,
    detail,
  }

  const huge = packed(server, "ten-thousand", content("h", 10_000, 0))
  const hoarder = machine({ refreshSeconds: 3600, repositories: [{ url: huge.url }] })
  const sync = await timeCold(hoarder, () => hoarder.remote("sync"))
  yield ratio("Cold `remote sync` of 10,000 skills, against `git clone`", sync, await cloneAll([huge], user.env))
  yield* warmStart("10,000 skills", hoarder, [huge.dir], 9, 1.5)
}

async function* warmStart(what, user, folders, rounds, atMost?): AsyncGenerator<Figure> {
  const live = machine(folders.map((folder) => ({ url: `file://${folder}` })))
  const times = await interleaved(rounds, {
    plugin: () => timeStart(user),
    live: () => timeStart(live),
    read: () => timeReading(folders, user),
  })
  yield ratio(`Warm start with ${what}, import included, against reading the files`, times.plugin, times.read, atMost)
  yield ratio(`The same ${what} as live folders`, times.live, times.read)
}

/** As a Git host keeps it. Loose objects would be compressed anew for every fetch. */
function packed(server, name, files) {
  const repository = server.repository(name, files)
  repository.git("repack", "-adq", "--window=0")
  return repository
}

const ratio = (name, ours, floor, atMost?): Figure => {
  return { name, value: ours / floor, unit: "×", atMost, detail: `${ms(ours)} and ${ms(floor)}` }
}

/** In a fresh Bun that has these built-ins loaded, as a host has. */
function timeScript(script, { dir, env }) {
  const timed = `import * as fs from "node:fs"; import "node:path"
    const start = performance.now()
    ${script}
    console.log(performance.now() - start)
    process.exit()`
  return Number(runProcess(process.execPath, ["-e", timed], { cwd: dir, env }).stdout)
}

function timeStart(user) {
  const script = `const { default: plugin } = await import(${JSON.stringify(built("remote-sync"))})
    const hooks = await plugin.server({ directory: process.cwd(), client: {} })
    await hooks.config?.({})`
  return timeScript(script, user)
}

function timeReading(folders, user) {
  const script = `const read = (folder) => {
      for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
        if (entry.isFile()) fs.readFileSync(folder + "/" + entry.name, "utf8")
        else if (entry.name !== ".git") read(folder + "/" + entry.name)
      }
    }
    ${JSON.stringify(folders)}.forEach(read)`
  return timeScript(script, user)
}

function timeCold({ cache }, work) {
  rmSync(cache, { recursive: true, force: true })
  return elapsed(() => succeed(work()))
}

function cloneAll(repositories, env) {
  const [cwd, queue] = [temporaryFolder(), [...repositories]]
  const drain = async () => {
    while (queue.length > 0) await succeed(exec("git", ["clone", "-q", "--depth", "1", queue.pop().url], { cwd, env }))
  }
  return elapsed(() => Promise.all(Array.from({ length: 8 }, drain)))
}

async function succeed(running) {
  const { code = 0, stderr, notices } = await running
  if (code !== 0 || notices) throw new Error(stderr ?? notices)
}

/** Files of 1 to 6 kB, a third of them with characters beyond ASCII. */
function content(prefix, skills, others) {
  const line = (index) => `Step ${index}: run the "check", read its output${index % 3 ? "," : " —"} and mend it.\n`
  const files = (amount, path, fields) =>
    Array.from({ length: amount }, (_, index) => {
      const name = `${prefix}-${index}`
      const frontMatter = { ...fields(name), description: `Use this when the task is about ${name}` }
      return [path.replace("*", name), document(frontMatter, line(index).repeat(20 + ((index * 37) % 90)))]
    })
  return Object.fromEntries([
    ...files(skills, "skills/*/SKILL.md", (name) => ({ name })),
    ...files(others, "agents/*.md", () => ({ mode: "subagent", tools: "{ bash: false }" })),
    ...files(others, "commands/*.md", () => ({})),
  ])
}
