import { readFileSync } from "node:fs"
import { dirname, join, resolve, sep } from "node:path"
import { type Problem, walk } from "@opencode-kit/core"
import { type Item, pathFrom } from "./content.ts"
import type { Bundle } from "./layout.ts"

const FOLDERS = ["plugin", "plugins", ".opencode/plugin", ".opencode/plugins"]
const SCRIPT = /\.[jt]s$/i
const NO_PLUGIN = /(^|\/)(\.|(__)?tests?(__)?\/)|\.(d|test|spec|config)\.[jt]s$/i
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["'](\.[^"'\n]*)["']/g

/** The scripts in the plugin folders, less those of bundles and those that another one imports. */
export function findPlugins(root: string, bundles: Bundle[], problems: Problem[]): Item[] {
  const foreign = bundles.filter(({ folder }) => folder !== root).map(({ folder }) => folder + sep)
  const scripts = FOLDERS.map((name) => join(root, name)).flatMap((folder) =>
    walk(folder, SCRIPT, root, problems)
      .files.map((file) => ({ file, path: pathFrom(folder, file) }))
      .filter(({ file, path }) => !NO_PLUGIN.test(path) && !foreign.some((bundle) => file.startsWith(bundle))),
  )
  const imported = new Set(scripts.flatMap(({ file }) => importsOf(file)))
  return scripts
    .filter(({ file }) => !imported.has(file.replace(SCRIPT, "")))
    .map(({ file, path }) => {
      const name = path.replace(SCRIPT, "").replaceAll("/", "-")
      return { kind: "plugins", names: [name], value: { name, file } }
    })
}

/** Without extensions, which an import may omit or spell otherwise. */
function importsOf(file: string): string[] {
  return Array.from(readFileSync(file, "utf8").matchAll(RELATIVE_IMPORT), ([, path = ""]) =>
    resolve(dirname(file), path),
  )
    .flatMap((target) => [target.replace(SCRIPT, ""), join(target, "index")])
    .filter((target) => target !== file.replace(SCRIPT, ""))
}
