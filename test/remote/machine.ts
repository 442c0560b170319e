import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { built, exec, gitProject, isolatedEnv, kit, temporaryFolder, write } from "../support/sandbox.ts"

export const CONFIG = ".opencode/remote-config.json"
export const LOCK = ".opencode/remote-config.lock.json"

export const document = (fields, body) =>
  `---\n${Object.entries(fields)
    .map(([key, value]) => `${key}: ${value}\n`)
    .join("")}---\n${body}\n`

/** `{ name: body }` as the files of skills. */
export const skills = (bodies, folder = "skills") =>
  Object.fromEntries(
    Object.entries(bodies).map(([name, body]) => [
      `${folder}/${name}/SKILL.md`,
      document({ name, description: `About ${name}` }, body),
    ]),
  )

/** A project with `config` (a list stands for its repositories), in a HOME that others may share. */
export function machine(config?, home = temporaryFolder()) {
  const env: any = isolatedEnv(home)
  const dir = gitProject()
  const cache = join(home, ".cache/opencode-kit/remote-sync/v1")
  const configure = (next) => write(dir, { [CONFIG]: Array.isArray(next) ? { repositories: next } : next })
  if (config) configure(config)
  const remote = (...args) => kit(["remote", ...args], { cwd: dir, env })
  const json = async (...args) => {
    const { code, stdout, stderr } = await remote(...args, "--json")
    if (!stdout) throw new Error(stderr)
    return { code, ...JSON.parse(stdout) }
  }
  return {
    dir,
    home,
    env,
    cache,
    configure,
    remote,
    json,
    read: (path) => readFileSync(join(dir, path), "utf8"),
    cached: (area) => (existsSync(join(cache, area)) ? readdirSync(join(cache, area)) : []),
    /** One start of the built plugin, outside a host: `{ skill: body }`, and what the user is told. */
    async start(cwd = dir) {
      const { stdout, stderr } = await exec(process.execPath, [STARTER, built("remote-sync")], { cwd, env })
      if (!stdout) throw new Error(stderr)
      return JSON.parse(stdout)
    },
  }
}

export const STARTER = join(import.meta.dir, "start-plugin.ts")

export const filesBelow = (folder) => [...new Bun.Glob("**").scanSync({ cwd: folder, dot: true, absolute: true })]
