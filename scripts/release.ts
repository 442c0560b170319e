// Usage: bun scripts/release.ts [folder]. Writes the tarballs, the single files and their checksums; the same
// sources give the same bytes.
import { cp, mkdir, mkdtemp, readdir, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { $ } from "bun"
import { writeChecksums } from "./checksums.ts"

interface Manifest {
  name: string
  description: string
  private?: boolean
  files: string[]
  exports?: Record<string, string>
  [field: string]: unknown
}

const root = join(import.meta.dir, "..")
const output = resolve(process.argv[2] ?? join(root, "release"))
const REPLACEABLE = /\.(js|tgz|txt)$|^SHA256SUMS$/

await mkdir(output, { recursive: true })
for (const name of await readdir(output)) if (REPLACEABLE.test(name)) await rm(join(output, name))
await cp(join(root, "dist"), output, { recursive: true })
for (const file of new Bun.Glob("{packages,apps}/*/package.json").scanSync(root)) {
  const manifest: Manifest = await Bun.file(join(root, file)).json()
  if (!manifest.private) await pack(join(root, dirname(file)), manifest)
}
await writeChecksums(output)
console.log((await readdir(output)).sort().join("\n"))

async function pack(folder: string, manifest: Manifest): Promise<void> {
  const staged = await mkdtemp(join(tmpdir(), "release-"))
  for (const name of manifest.files) await cp(join(folder, name), join(staged, name), { recursive: true })
  await cp(join(root, "LICENSE"), join(staged, "LICENSE"))
  await cp(join(root, manualOf(manifest)), join(staged, "README.md"))
  await Bun.write(join(staged, "package.json"), `${JSON.stringify(published(manifest), null, 2)}\n`)
  await $`${process.execPath} pm pack --quiet --destination ${output}`.cwd(staged).quiet()
  await rm(staged, { recursive: true })
}

function manualOf({ name }: Manifest): string {
  return `docs/${name === "opencode-kit" ? "installer" : name.replace("@opencode-kit/", "")}.md`
}

/** Everything is bundled, and only the installer's own build reads the `./kit` export. */
function published({ scripts: _scripts, devDependencies: _bundled, exports = {}, ...rest }: Manifest): object {
  const { "./kit": _kit, ...offered } = exports
  // A package of commands alone has no module in it.
  const type = offered["."] ? "module" : "commonjs"
  return { ...rest, type, exports: Object.keys(offered).length > 0 ? offered : undefined }
}
