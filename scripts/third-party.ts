import { readdirSync } from "node:fs"
import { join, resolve } from "node:path"

export interface Library {
  /** Name, version and licence. */
  label: string
  licenceText: string
}

/** The libraries among a bundle's input files. */
export async function librariesIn(inputs: string[]): Promise<Library[]> {
  const folders = inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(resolve(input))?.[0] ?? [])
  const libraries = await Promise.all([...new Set(folders)].map(describe))
  return libraries.sort((a, b) => (a.label < b.label ? -1 : 1))
}

async function describe(folder: string): Promise<Library> {
  const { name, version, license }: Record<string, string> = await Bun.file(join(folder, "package.json")).json()
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry))
  const licenceText = file ? (await Bun.file(join(folder, file)).text()).trim() : `Licensed under ${license}.`
  return { label: `${name} ${version} (${license})`, licenceText }
}
