import { lstatSync, readFileSync } from "node:fs"
import { posix, resolve } from "node:path"
import { FileError, hasCode, UserError } from "@opencode-kit/core"
import { CREDENTIAL_FILES } from "./layout.ts"
import { redact } from "./redact.ts"
import { parseSettings } from "./settings.ts"

const MAX_BYTES = 32 * 1024 * 1024
const SETTINGS_FILE = /^(?:opencode\.base|overlays\/[^/]+|cli|remote-config)\.jsonc?$/i

/** It never holds the secret itself. */
export interface Finding {
  file: string
  line?: number
  what: string
}

/** Scans each tracked file as it is on disk and, where that differs, as Git would commit it. */
export async function scanSecrets(folder: string): Promise<{ scanned: number; findings: Finding[] }> {
  const tracked = listFiles(folder, "--cached")
  if (tracked.length === 0) throw new UserError(`Git tracks no file in ${resolve(folder)}. Run "git add" first.`)
  const modified = new Set(listFiles(folder, "--modified"))
  const { lint } = await import("./secretlint.ts")
  const findings: Finding[] = []
  for (const file of tracked) {
    const path = resolve(folder, file)
    const stats = lstatSync(path, { throwIfNoEntry: false })
    if (CREDENTIAL_FILES.includes(posix.basename(file).toLowerCase())) {
      findings.push({ file, what: "a credential file, which must not be tracked" })
    } else if (stats && stats.size > MAX_BYTES) {
      findings.push({ file, what: `too large to scan, at over ${MAX_BYTES / 1024 / 1024} MiB` })
    } else {
      const staged =
        modified.has(file) && !stats?.isDirectory() ? [git(folder, ["cat-file", "blob", `:./${file}`])] : []
      for (const [index, bytes] of [stats?.isFile() ? readFileSync(path) : Buffer.alloc(0), ...staged].entries()) {
        // Without NULs, the ASCII in UTF-16 and binary files is searchable too.
        const text = new TextDecoder().decode(bytes).replaceAll("\0", "")
        const hits = [...(await lint(text, path)), ...(SETTINGS_FILE.test(file) ? literalCredentials(text, file) : [])]
        const byLine = new Map(
          hits.toReversed().map(({ line, what }) => [line, index === 0 ? what : `${what}, in Git's index`]),
        )
        findings.push(...[...byLine].map(([line, what]) => ({ file, line, what })).sort((a, b) => a.line - b.line))
        if (hits.length > 0) break
      }
    }
  }
  return { scanned: tracked.length, findings }
}

/** secretlint knows tokens by their prefixes. A config also shows them by where they stand. */
function literalCredentials(json: string, file: string): { line: number; what: string }[] {
  const hits: { line: number; what: string }[] = []
  try {
    redact(parseSettings(json, file), ({ text, path, isCredential }) => {
      // Local servers take placeholders such as "ollama", and a key may be a file's path.
      if (isCredential && text.length >= 16 && /\d/.test(text) && !/^[~./$]/.test(text)) {
        const line = json.slice(0, Math.max(0, json.indexOf(text))).split("\n").length
        hits.push({ line, what: `a literal credential at ${path.join(".")}` })
      }
      return text
    })
  } catch (error) {
    if (!(error instanceof FileError)) throw error
    hits.push({ line: error.problem.line ?? 1, what: "invalid JSON, so its settings were not checked" })
  }
  return hits
}

function listFiles(folder: string, which: string): string[] {
  return [...new Set(git(folder, ["ls-files", "-z", which]).toString().split("\0").filter(Boolean))]
}

function git(folder: string, args: string[]): Buffer {
  const { spawnSync } = process.getBuiltinModule("node:child_process")
  const { error, status, stdout, stderr } = spawnSync("git", ["-C", folder, ...args], { maxBuffer: 8 * MAX_BYTES })
  if (hasCode(error, "ENOENT")) throw new UserError("Git is not on PATH. Install it to list the tracked files.")
  if (error) throw error
  if (status !== 0)
    throw new UserError(`Git cannot read the tracked files of ${resolve(folder)}: ${stderr.toString().trim()}`)
  return stdout
}
