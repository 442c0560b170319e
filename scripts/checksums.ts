import { readdir } from "node:fs/promises"
import { join } from "node:path"

/** Writes the `SHA256SUMS` that `sha256sum --check` reads. */
export async function writeChecksums(folder: string): Promise<void> {
  const names = (await readdir(folder)).filter((name) => name !== "SHA256SUMS").sort()
  const lines = names.map(async (name) => {
    const bytes = await Bun.file(join(folder, name)).bytes()
    return `${new Bun.CryptoHasher("sha256").update(bytes).digest("hex")}  ${name}\n`
  })
  await Bun.write(join(folder, "SHA256SUMS"), (await Promise.all(lines)).join(""))
}
