import { UserError } from "@opencode-kit/core"
import type { Fetched } from "./repository.ts"
import { git } from "./run.ts"

export interface TreeFile {
  /** From the source's root, with forward slashes. */
  path: string
  type: "file" | "program" | "link" | "submodule"
  id: string
  /** Unknown while the file is not fetched. */
  size: number | undefined
}

const TYPES: Record<string, TreeFile["type"]> = { "100755": "program", "120000": "link", "160000": "submodule" }
const BATCH_BYTES = 32 * 1024 * 1024

export async function listFiles({ repository, commit }: Fetched, folder: string | undefined): Promise<TreeFile[]> {
  // `ls-tree --long` would try to fetch each missing file for its size.
  const [listing, objects] = await Promise.all([
    git(repository, ["--literal-pathspecs", "ls-tree", "-rz", commit, ...(folder ? ["--", `${folder}/`] : [])]),
    git(repository, ["cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname) %(objectsize)"]),
  ])
  const sizes = new Map(Array.from(String(objects).matchAll(/(\w+) (\d+)/g), ([, id, size]) => [id, Number(size)]))
  const files = Array.from(
    String(listing).matchAll(/(\d+) \w+ (\w+)\t([^\0]*)/g),
    ([, mode = "", id = "", path = ""]) => {
      return {
        path: folder ? path.slice(folder.length + 1) : path,
        type: TYPES[mode] ?? "file",
        id,
        size: sizes.get(id),
      }
    },
  )
  if (folder && files.length === 0) throw new UserError(`Commit ${commit.slice(0, 7)} has no folder "${folder}"`)
  return files
}

/** The files' bytes as committed: no filter, attribute or hook has a say. */
export async function* readFiles(repository: string, files: TreeFile[]): AsyncGenerator<[TreeFile, Buffer][]> {
  for (const batch of batches(files)) {
    const input = batch.map(({ id }) => `${id}\n`).join("")
    const output = await git(repository, ["cat-file", "--batch=%(objectsize)", "--buffer"], { input })
    let offset = 0
    yield batch.map((file) => {
      const start = output.indexOf("\n", offset) + 1
      const size = Number(output.toString("latin1", offset, start))
      if (size !== file.size) throw new UserError(`The remote did not send ${JSON.stringify(file.path)}`)
      offset = start + size + 1
      return [file, output.subarray(start, start + size)]
    })
  }
}

function batches(files: TreeFile[]): TreeFile[][] {
  const all: TreeFile[][] = []
  let bytes = Number.POSITIVE_INFINITY
  for (const file of files) {
    if (bytes > BATCH_BYTES) {
      all.push([])
      bytes = 0
    }
    all.at(-1)?.push(file)
    bytes += file.size ?? 0
  }
  return all
}
