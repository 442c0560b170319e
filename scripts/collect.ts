// Gathers every package's single files into dist/, with their checksums.
import { cp, mkdir } from "node:fs/promises"
import { basename, join } from "node:path"
import { writeChecksums } from "./checksums.ts"

const root = join(import.meta.dir, "..")
const dist = join(root, "dist")
await mkdir(dist, { recursive: true })
for (const built of new Bun.Glob("{packages,apps}/*/dist/*.js").scanSync(root)) {
  await cp(join(root, built), join(dist, basename(built)))
}
await writeChecksums(dist)
