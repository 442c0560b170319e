import { readFileSync, realpathSync } from "node:fs"
import { dirname, extname, isAbsolute } from "node:path"
import { configFolders } from "../catalog/own-definitions.ts"
import { isInside } from "../folders.ts"
import type { Host } from "../host/host.ts"
import { fileUrl } from "../host/tool-paths.ts"

export interface PluginFile {
  file: string
  /** The folder that holds it and its own imports. */
  root: string
}

/** The packages that one script finds only in a config folder, with their entry files. */
type Packages = Map<string, string>

const SCRIPT = /\.[cm]?[jt]sx?$/
/** 2.x hands its own copies of these to every plugin. */
const PROVIDED_BY_V2 = /^(effect|@opencode\/plugin)(\/|$)/
const IMPORT = /(\b(?:from|import|require)\s*\(?\s*)(["'])([^"'\n]+)\2/g

/** Imports a plugin from any folder, with the packages that it would have in one of OpenCode's config folders. */
export function importPlugin({ file, root }: PluginFile, host: Host): Promise<Record<string, unknown>> {
  if (typeof Bun !== "undefined") lendPackages(realpathSync(file), realpathSync(root), host)
  return import(fileUrl(file))
}

function lendPackages(entry: string, root: string, { directory, generation }: Host): void {
  const folders = configFolders(directory).reverse()
  const scripts = new Set([entry])
  for (const script of scripts) {
    const text = readFileSync(script, "utf8").replace(/^#!.*/, "")
    const transpiler = new Bun.Transpiler({ loader: loaderOf(script) })
    const imports = transpiler.scanImports(text)
    const packages: Packages = new Map()
    for (const { path } of imports) {
      if (generation === 2 && PROVIDED_BY_V2.test(path)) continue
      const own = resolved(path, dirname(script))
      if (own && SCRIPT.test(own) && isInside(root, own) && !own.includes("node_modules")) scripts.add(own)
      if (own || path.startsWith(".")) continue
      const shared = folders.map((folder) => resolved(path, folder)).find((found) => found && isAbsolute(found))
      if (shared) packages.set(path, shared)
    }
    if (packages.size === 0) continue
    const isModule = imports.some(({ kind }) => kind === "import-statement") || transpiler.scan(text).exports.length > 0
    if (isModule) lendToModule(script, text, packages)
    else lendToCommonJs(script, packages)
  }
}

/** Bun asks no resolver about a bare name, so the module is loaded with the packages' paths put in. */
function lendToModule(script: string, text: string, packages: Packages): void {
  const contents = text.replace(IMPORT, (whole, keyword: string, _, name: string) =>
    packages.has(name) ? keyword + JSON.stringify(packages.get(name)) : whole,
  )
  const filter = new RegExp(`^${script.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}$`)
  const load = (): Bun.OnLoadResult => ({ contents, loader: loaderOf(script) })
  Bun.plugin({ name: script, setup: (build) => void build.onLoad({ filter }, load) })
}

/** Whatever a loader returns is taken for a module, but `require` does ask a resolver. */
function lendToCommonJs(script: string, packages: Packages): void {
  type Resolver = (name: string, parent?: { filename?: string }, ...rest: unknown[]) => string
  const modules = process.getBuiltinModule("node:module") as unknown as { _resolveFilename: Resolver }
  const earlier = modules._resolveFilename
  modules._resolveFilename = (name, parent, ...rest) =>
    (parent?.filename === script && packages.get(name)) || earlier.call(modules, name, parent, ...rest)
}

function resolved(name: string, folder: string): string | undefined {
  try {
    return Bun.resolveSync(name, folder)
  } catch {
    // The import itself will say what is missing.
    return undefined
  }
}

function loaderOf(script: string): Bun.JavaScriptLoader {
  return extname(script).replace(/^\.[cm]?/, "") as Bun.JavaScriptLoader
}
