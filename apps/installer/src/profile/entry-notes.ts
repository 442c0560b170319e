import { existsSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import type { Problem } from "@opencode-kit/core"
import type { Entry } from "./layout.ts"

const IMPORTED_PACKAGE =
  /^import (?!type |\{ type \w+ \})[\w\s{},*$]{1,1000} from ["']((?:@[\w.-]+\/)?\w[\w.-]*)["'/]/gm
const PROVIDED_BY_HOST = /^(?:bun$|@opencode\/)/

/** Why a linked plugin might not load. OpenCode itself would skip it without a word. */
export function pluginNotes({ name, path, isFolder }: Entry): Problem[] {
  if (!name.startsWith("plugin")) return []
  const note = (message: string, remedy: string): Problem => ({ severity: "note", file: path, message, remedy })
  if (isFolder) return [note("A plugin that is a folder is 2.x-only", "For 1.x, bundle it into one .js file.")]
  return missingPackages(path).map((missing) =>
    note(`A linked plugin looks for ${missing} in the profile, which lacks it`, "Install that package in the profile."),
  )
}

function missingPackages(file: string): string[] {
  const { createRequire, isBuiltin } = process.getBuiltinModule("node:module")
  const imported = new Set([...readFileSync(file, "utf8").matchAll(IMPORTED_PACKAGE)].flatMap(([, name]) => name ?? []))
  const isInstalled = (name: string): boolean =>
    (createRequire(file).resolve.paths(name) ?? []).some((folder) => existsSync(join(folder, name)))
  return [...imported].filter((name) => !isBuiltin(name) && !PROVIDED_BY_HOST.test(name) && !isInstalled(name))
}

export function scriptNotes({ path }: Entry): Problem[] {
  if (process.platform === "win32" || statSync(path).mode & 0o100) return []
  return [{ severity: "note", file: path, message: "This script is not executable", remedy: 'Run "chmod +x" on it.' }]
}
