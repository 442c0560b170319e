import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { gitProject, kit } from "../support/sandbox.ts"

/** A project on the shared server, with `trust` and what tests need to see its hooks at work. */
export async function openProject(host, { files, isTrusted = true, ...options }) {
  const { env } = await host.server()
  const dir = gitProject(files)
  const trust = (...flags) => kit(["trust", "--yes", ...flags], { cwd: dir, env })
  if (isTrusted) await trust()
  const exists = (name) => existsSync(join(dir, name))
  const lines = (name) => (exists(name) ? readFileSync(join(dir, name), "utf8").trim().split("\n") : [])
  const payloads = (name) => lines(name).map((line) => JSON.parse(line))
  return { ...(await host.open({ dir, plugins: ["copilot-adapter"], ...options })), trust, exists, payloads }
}

/** A hook command that appends its input to a file, as one line. */
export const record = (file) => `(cat; echo) >> ${file}`

/** A hook command that answers with `output` if its input holds `word`. */
export const answer = (word, output) => `if grep -q '${word}'; then echo '${JSON.stringify(output)}'; fi`
