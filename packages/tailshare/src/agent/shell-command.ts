import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { type Environment, userFolders, writeAtomically } from "@opencode-kit/core"
import program from "../../dist/tailshare-cli.js" with { type: "text" }
import { version } from "../../package.json"

const CHECK_TIMEOUT_MS = 10_000

// The machine may have neither Node nor Bun, but OpenCode's own binary is one of them when it is told so.
const AS_RUNTIME = process.versions.bun ? "BUN_BE_BUN=1" : "ELECTRON_RUN_AS_NODE=1"

/** Unpacks the `tailshare` command that this file carries, and returns the variables that put it on a shell's PATH. */
export function provideCommand(env: Readonly<Environment>): Record<string, string> {
  const folder = commandFolder()
  const bin = join(folder, "bin")
  // Looked for every time, as a cache may be emptied while OpenCode runs.
  for (const [name, content] of Object.entries(commandFiles())) {
    const file = join(folder, name)
    if (!existsSync(file)) writeAtomically(file, content, name.startsWith("bin/") ? 0o755 : 0o644)
  }
  const pathKey = (process.platform === "win32" && Object.keys(env).find((key) => /^path$/i.test(key))) || "PATH"
  return {
    // First, because an installed `tailshare` may be older, or need a Node that is not there.
    [pathKey]: env[pathKey] ? `${bin}${delimiter}${env[pathKey]}` : bin,
    TAILSHARE_RUNTIME: process.execPath,
  }
}

/** Rejects unless a shell can run the command. */
export async function checkCommand(): Promise<void> {
  const { exec } = process.getBuiltinModule("node:child_process")
  const env = { ...process.env, ...provideCommand(process.env) }
  const options = { env, cwd: commandFolder(), timeout: CHECK_TIMEOUT_MS, killSignal: "SIGKILL" as const }
  const printed = await new Promise<string>((resolve, reject) => {
    exec("tailshare --version", { ...options, windowsHide: true }, (error, stdout) =>
      error ? reject(error) : resolve(stdout.trim()),
    )
  })
  if (printed !== version) throw new Error(`\`tailshare --version\` printed "${printed}"`)
}

function commandFolder(): string {
  // The program ends in its own hash, so that two builds never share a folder.
  const build = program.trimEnd().slice(-16)
  return join(userFolders().cache, "tailshare", `${process.versions.bun ? "bun" : "node"}-${build}`)
}

function commandFiles(): Record<string, string> {
  const call = (runtime: string, folder: string): string => {
    // Bun would otherwise load the project's .env, and run the preloads of its bunfig.toml.
    const flags = process.versions.bun ? ` --no-env-file --config="${folder}bunfig.toml"` : ""
    return `"${runtime}"${flags} "${folder}tailshare.cjs"`
  }
  const batch = `@setlocal\r\n@set ${AS_RUNTIME}\r\n@${call("%TAILSHARE_RUNTIME%", "%~dp0..\\")} %*\r\n`
  return {
    "tailshare.cjs": program,
    "bunfig.toml": "",
    "bin/tailshare": `#!/bin/sh\nexport ${AS_RUNTIME}\nexec ${call("$TAILSHARE_RUNTIME", "${0%/*}/../")} "$@"\n`,
    ...(process.platform === "win32" && { "bin/tailshare.cmd": batch }),
  }
}
