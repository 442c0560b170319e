// Usage, in a package's folder: bun ../../scripts/bundle.ts <entry> <output> [--bin]
import { chmod } from "node:fs/promises"
import { basename } from "node:path"
import { parseArgs } from "node:util"
import { lazyLibraries } from "./lazy-libraries.ts"
import { librariesIn } from "./third-party.ts"

const { values, positionals } = parseArgs({ options: { bin: { type: "boolean" } }, allowPositionals: true })
const [entry, output] = positionals
if (!entry || !output) throw new Error("Usage: bundle.ts <entry> <output> [--bin]")

const { version }: { version: string } = await Bun.file("package.json").json()
const format = values.bin ? "cjs" : "esm"
// Wherever a command is copied, the nearest package.json decides whether Node reads it as CommonJS or as a module.
// With no imports and a `require` of its own, it is valid as both.
const banner = values.bin ? "var require=process.getBuiltinModule;" : undefined
const lazyEntries = new Map<string, string>()
const { outputs, metafile } = await Bun.build({
  entrypoints: [entry],
  target: "node",
  format,
  banner,
  minify: true,
  metafile: true,
  plugins: [lazyLibraries(lazyEntries)],
})
const code = await outputs[0]?.text()
if (code === undefined) throw new Error(`${entry} built to nothing`)

const inputs = Object.values(metafile?.outputs ?? {}).flatMap((built) => Object.entries(built.inputs))
const libraries = await librariesIn(
  inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0).map(([input]) => lazyEntries.get(input) ?? input),
)
const credits = libraries.length > 0 ? ` | includes ${libraries.map(({ label }) => label).join(", ")}` : ""
const notices = libraries.map(({ label, licenceText }) => `=== ${label}\n\n${licenceText}\n\n`)
if (notices.length > 0) await Bun.write(output.replace(/\.js$/, ".licences.txt"), notices.join(""))

// The pragma spares a plugin Bun's transpiler at every start. Bun then reads the file as Latin-1, so it must be ASCII.
const firstLine = values.bin ? "#!/usr/bin/env node" : "// @bun"
const ascii = code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
const body = `${firstLine}\n/*! opencode-kit ${basename(output)} ${version} | MIT licence${credits} */\n${ascii}`

// The seal lets the installer tell its own copy, of any version, from an edited one.
const seal = new Bun.CryptoHasher("sha256").update(body).digest("hex")
await Bun.write(output, `${body}// sha256:${seal}\n`)
if (values.bin) await chmod(output, 0o755)
