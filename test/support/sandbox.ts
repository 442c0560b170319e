import { execFileSync, spawn } from "node:child_process"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { rgPath } from "@vscode/ripgrep"

export const repository = join(import.meta.dir, "..", "..")

/** A built single file, such as `built("tailshare", "tailshare-cli.js")`. */
export const built = (name, file = `${name}.js`) =>
  join(repository, name === "opencode-kit" ? "apps/installer" : `packages/${name}`, "dist", file)

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "kit-")))
const cleanups = [() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 })]

/** Runs when the tests or the benchmark end, last registered first. */
export const atEnd = (cleanup) => cleanups.unshift(cleanup)
export function cleanUp() {
  for (const cleanup of cleanups.splice(0)) cleanup()
}
process.on("exit", cleanUp)

export const temporaryFolder = () => mkdtempSync(join(scratch, "t"))

/** Writes `{ "a/b.md": text }`; other values become JSON, and a `#!` line makes a file executable. */
export function write(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = join(root, name)
    const data =
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, data, { mode: typeof data === "string" && data.startsWith("#!") ? 0o755 : 0o644 })
  }
  return root
}

/** The whole environment of a child process: a throwaway HOME, and nothing that reaches beyond loopback. */
export function isolatedEnv(home = temporaryFolder()) {
  return {
    PATH: `${dirname(rgPath)}:${process.env.PATH}`,
    HOME: home,
    GIT_CONFIG_NOSYSTEM: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_FREE_MODELS: "1",
    DISABLE_TELEMETRY: "1",
    DO_NOT_TRACK: "1",
    npm_config_offline: "true",
  }
}

export function gitProject(files = {}) {
  const project = temporaryFolder()
  execFileSync("git", ["init", "-q", "--template=", project], { env: isolatedEnv(project) })
  return write(project, files)
}

export function exec(command, args, { cwd, env, input, timeout = 60_000 }: any) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve, reject) => {
    const stdio: any = [input === undefined ? "ignore" : "pipe", "pipe", "pipe"]
    const child = spawn(command, args, { cwd, env: { ...env, PWD: cwd }, timeout, killSignal: "SIGKILL", stdio })
    const output = { stdout: "", stderr: "" }
    child.stdin?.end(input)
    for (const stream of ["stdout", "stderr"])
      child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text))
    child.on("error", reject).on("close", (code) => resolve({ code, ...output }))
  })
}

/** The built installer, on Node. */
export const kit = (args, options) => exec("node", [built("opencode-kit"), ...args], options)

export async function until(probe, timeout = 20_000) {
  const deadline = Date.now() + timeout
  for (;;) {
    const value = await probe()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${probe}`)
    await Bun.sleep(25)
  }
}
