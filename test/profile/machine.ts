import { execFileSync } from "node:child_process"
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs"
import { join } from "node:path"
import { isolatedEnv, kit, temporaryFolder, write } from "../support/sandbox.ts"

export const skill = (name) => `---\nname: ${name}\ndescription: About ${name}\n---\nBody of ${name}\n`

/** A HOME whose OpenCode folder holds `live`, and a profile of `files`. */
export function machine(files = {}, live = {}) {
  const home = temporaryFolder()
  const config = write(join(home, ".config/opencode"), live)
  const from = write(temporaryFolder(), { "opencode.base.json": {}, ...files })
  const env = isolatedEnv(home)
  const run = (args, cwd = home) => kit(["profile", ...args], { cwd, env })
  return {
    home,
    config,
    from,
    env,
    run,
    profile: (...args) => run([...args, "--from", from]),
    git: (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.test", ...args], {
        cwd: from,
        env,
        stdio: "pipe",
      }),
    text: (name = "opencode.json") => readFileSync(join(config, name), "utf8"),
  }
}

/** Everything below `path`: kinds, modes, bytes and link targets. */
export function tree(path) {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  if (!stats) return undefined
  if (stats.isSymbolicLink()) return `-> ${readlinkSync(path)}`
  if (stats.isFile()) return `${(stats.mode & 0o777).toString(8)} ${readFileSync(path, "latin1")}`
  return Object.fromEntries(readdirSync(path).map((name) => [name, tree(join(path, name))]))
}

export const filesBelow = (folder, pattern) =>
  existsSync(folder) ? [...new Bun.Glob(pattern).scanSync({ cwd: folder, dot: true, absolute: true })] : []
