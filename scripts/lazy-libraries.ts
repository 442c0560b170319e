import { dirname } from "node:path"
import type { BunPlugin } from "bun"

/**
 * Carries each library that the source loads with `require()` as text, compiled on first use. As code, it would be
 * scanned at every start, which takes longer than all that a plugin does. Notes each one's entry in `entries`.
 */
export function lazyLibraries(entries: Map<string, string>): BunPlugin {
  return {
    name: "lazy-libraries",
    setup(build) {
      build.onResolve({ filter: /^[^./]/ }, ({ kind, path, importer }) => {
        if (kind !== "require-call" || importer.includes("node_modules") || path.startsWith("node:")) return undefined
        // A path in the bundle would differ from one checkout to the next.
        entries.set(`lazy:${path}`, Bun.resolveSync(path, dirname(importer)))
        return { path, namespace: "lazy" }
      })
      build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => {
        const entry = entries.get(`lazy:${path}`) ?? path
        // Bun.build cannot be called from inside a build.
        const built = Bun.spawnSync([process.execPath, "build", entry, "--format=cjs", "--minify"])
        if (!built.success) throw new Error(`${path} could not be bundled: ${built.stderr}`)
        const source = JSON.stringify(built.stdout.toString())
        return { loader: "js", contents: `new Function("module", "exports", ${source})(module, module.exports)` }
      })
    },
  }
}
