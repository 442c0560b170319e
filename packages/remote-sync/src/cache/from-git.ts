import { messageOf } from "@opencode-kit/core"
import { type Fetched, fetchBlobs, fetchCommit } from "../git/repository.ts"
import { type Remote, TOO_MANY_OBJECTS } from "../git/run.ts"
import { listFiles, type TreeFile } from "../git/tree.ts"
import { withScratch } from "./folders.ts"
import { hasSnapshot, publishSnapshot } from "./snapshot.ts"
import { checkLimits, isMostlyOther, SMALL_FILE_BYTES, wantedFiles } from "./wanted.ts"
import { writeFiles } from "./write-files.ts"

const NO_FILES = "blob:none"
const SMALL_FILES = `blob:limit=${SMALL_FILE_BYTES}`
const MAX_UNSEEN_OBJECTS = 4000

/** Makes the snapshot of `ref` below `path`, and returns its commit. */
export function snapshotFromGit(remote: Remote, ref: string, path: string | undefined): Promise<string> {
  return withScratch(async (scratch) => {
    // Below a path everything is wanted and outside it nothing, so there the first request is for no file at all.
    let fetched = await (path ? fetchCommit(scratch, remote, ref, NO_FILES) : fetchSmallFiles(scratch, remote, ref))
    const { commit } = fetched
    if (hasSnapshot({ commit, path })) return commit
    let files = await listWanted(fetched, path)
    const missing = files.filter(({ type, size }) => type !== "submodule" && size === undefined).map(({ id }) => id)
    if (missing.length > 0) {
      const isComplete = await fetchBlobs(fetched.repository, remote, missing)
      if (!isComplete) fetched = await fetchCommit(scratch, remote, commit)
      files = await listWanted(fetched, path)
    }
    await publishSnapshot({ commit, path }, scratch, (root) => writeFiles(fetched.repository, files, root))
    return commit
  })
}

/** One request serves the usual repository. Of a large one, the list of files is looked at first. */
async function fetchSmallFiles(scratch: string, remote: Remote, ref: string): Promise<Fetched> {
  try {
    return await fetchCommit(scratch, { ...remote, maxObjects: MAX_UNSEEN_OBJECTS }, ref, SMALL_FILES)
  } catch (error) {
    if (messageOf(error) !== TOO_MANY_OBJECTS) throw error
    const listed = await fetchCommit(scratch, remote, ref, NO_FILES)
    return isMostlyOther(await listFiles(listed, undefined)) ? listed : fetchCommit(scratch, remote, ref, SMALL_FILES)
  }
}

async function listWanted(fetched: Fetched, path: string | undefined): Promise<TreeFile[]> {
  const all = await listFiles(fetched, path)
  const files = path ? all : wantedFiles(all)
  checkLimits(files)
  return files
}
