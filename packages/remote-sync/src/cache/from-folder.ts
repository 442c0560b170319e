import { copyFileSync, mkdirSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { isFolder, type Problem, UserError, walk } from "@opencode-kit/core"
import { pathFrom } from "../content/content.ts"
import { withScratch } from "./folders.ts"
import { hasSnapshot, publishSnapshot } from "./snapshot.ts"
import { checkLimits, wantedFiles } from "./wanted.ts"

/** Copies a `file://` folder. A hash of its files' names, sizes and times stands for the commit. */
export async function snapshotFromFolder(location: string, path: string | undefined): Promise<string> {
  const folder = join(location, path ?? "")
  if (!isFolder(folder)) throw new UserError(`There is no folder ${folder}`)
  const problems: Problem[] = []
  const all = walk(folder, /./, location, problems).files.flatMap((file) => {
    const stats = statSync(file)
    return stats.isFile() ? [{ path: pathFrom(folder, file), size: stats.size, changed: stats.ctimeMs }] : []
  })
  const files = wantedFiles(all)
  checkLimits(files)
  const hash = process.getBuiltinModule("node:crypto").createHash("sha1")
  const snapshot = { commit: hash.update(JSON.stringify([folder, files])).digest("hex"), path }
  const copy = (root: string): Problem[] => {
    for (const file of files) {
      mkdirSync(dirname(join(root, file.path)), { recursive: true })
      copyFileSync(join(folder, file.path), join(root, file.path))
    }
    return problems.map((problem) => ({ ...problem, file: pathFrom(folder, problem.file) }))
  }
  if (!hasSnapshot(snapshot)) await withScratch((scratch) => publishSnapshot(snapshot, scratch, copy))
  return snapshot.commit
}
