// Gathers every package's single files into dist/, with the licences of what they include and their checksums.
import { cp, mkdir } from "node:fs/promises"
import { basename, join } from "node:path"
import { writeChecksums } from "./checksums.ts"

const root = join(import.meta.dir, "..")
const dist = join(root, "dist")
await mkdir(dist, { recursive: true })
for (const built of new Bun.Glob("{packages,apps}/*/dist/*.js").scanSync(root)) {
  await cp(join(root, built), join(dist, basename(built)))
}
const notices = [...new Bun.Glob("{packages,apps}/*/dist/*.licences.txt").scanSync(root)]
const sections = (await Promise.all(notices.map((file) => Bun.file(join(root, file)).text()))).flatMap((text) =>
  text.split(/^(?==== )/m),
)
await Bun.write(join(dist, "third-party-licences.txt"), [...new Set(sections)].sort().join(""))
await writeChecksums(dist)
