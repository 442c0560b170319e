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

const SCRIPT = /\.[cm]?[jt]sx?$/
/** 2.x hands its own copies of these to every plugin. */
const PROVIDED_BY_V2 = /^(effect|@opencode\/plugin)(\/|$)/
const IMPORT = /(\b(?:from|import|require)\s*\(?\s*)(["'])([^"'\n]+)\2/g

/** Imports a plugin from any folder, with the packages that it would have in one of OpenCode's config folders. */
export function importPlugin({ file, root }: PluginFile, host: Host): Promise<Record<string, unknown>> {
  if (typeof Bun !== "undefined") {
    // Bun asks no resolver about a bare name, so a file that needs such a package is loaded with its path put in.
    for (const [script, contents] of rewrittenScripts(realpathSync(file), realpathSync(root), host)) {
      const filter = new RegExp(`^${script.replace(/[^\w/]/g, "\\$&")}$`)
      const load = (): Bun.OnLoadResult => ({ contents, loader: loaderOf(script) })
      Bun.plugin({ name: script, setup: (build) => void build.onLoad({ filter }, load) })
    }
  }
  return import(fileUrl(file))
}

function rewrittenScripts(entry: string, root: string, { directory, generation }: Host): Map<string, string> {
  const folders = configFolders(directory).reverse()
  const rewritten = new Map<string, string>()
  const scripts = new Set([entry])
  for (const script of scripts) {
    const text = readFileSync(script, "utf8")
    const packages = new Map<string, string>()
    for (const { path } of new Bun.Transpiler({ loader: loaderOf(script) }).scanImports(text.replace(/^#!.*/, ""))) {
      if (generation === 2 && PROVIDED_BY_V2.test(path)) continue
      const own = resolved(path, dirname(script))
      if (own && SCRIPT.test(own) && isInside(root, own) && !own.includes("node_modules")) scripts.add(own)
      if (own || path.startsWith(".")) continue
      const shared = folders.map((folder) => resolved(path, folder)).find((found) => found && isAbsolute(found))
      if (shared) packages.set(path, shared)
    }
    const withPath = (whole: string, keyword: string, _: string, name: string): string =>
      packages.has(name) ? keyword + JSON.stringify(packages.get(name)) : whole
    if (packages.size > 0) rewritten.set(script, text.replace(IMPORT, withPath))
  }
  return rewritten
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
