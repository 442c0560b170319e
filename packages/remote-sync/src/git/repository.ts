import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { messageOf, UserError } from "@opencode-kit/core"
import { COMMIT } from "../config/lock.ts"
import { git, REMOTE, type Remote } from "./run.ts"

export interface Fetched {
  repository: string
  commit: string
}

const FETCH = "fetch --progress --no-tags --no-write-fetch-head --no-auto-gc --no-recurse-submodules".split(" ")
const NEEDS_HISTORY = /unadvertised object|not our ref|does not support shallow/i

export function isCommitPrefix(ref: string | undefined): ref is string {
  return /^[\da-f]{7,64}$/i.test(ref ?? "")
}

/** The commit that a ref names now, or undefined if the remote does not list it. */
export async function listedCommit(scratch: string, remote: Remote, ref = "HEAD"): Promise<string | undefined> {
  // Hosts list a ref for every pull request, unless they are asked for less.
  const scope = ref === "HEAD" || ref.includes("/") ? [] : ["--heads", "--tags"]
  const args = ["ls-remote", ...scope, REMOTE, ref, `${ref}^{}`]
  const lines = String(await git(createRepository(scratch), args, { remote })).split("\n")
  const commits = new Map(lines.map((line) => line.split("\t").reverse() as [string, string]))
  // In the order of Git's own look-up, and an annotated tag's commit before the tag.
  const names = [ref, `refs/${ref}`, `refs/tags/${ref}`, `refs/heads/${ref}`]
  return names.map((name) => commits.get(`${name}^{}`) ?? commits.get(name)).find(Boolean)
}

/** Fetches one commit into a new repository, as sparingly as the server allows. `filter` is Git's `--filter`. */
export async function fetchCommit(scratch: string, remote: Remote, ref: string, filter?: string): Promise<Fetched> {
  const filtering = filter ? [`--filter=${filter}`] : []
  async function attempt(args: string[], revision: string, format?: string): Promise<Fetched> {
    const repository = createRepository(scratch, format)
    try {
      await git(repository, [...FETCH, ...filtering, ...args], { remote })
    } catch (error) {
      if (format || !/mismatched algorithms/.test(messageOf(error))) throw error
      return attempt(args, revision, "sha256")
    }
    const verify = ["rev-parse", "--verify", "--quiet", `${revision}^{commit}`]
    const commit = String(await git(repository, verify, { successCodes: [0, 1, 128] })).trim()
    if (!COMMIT.test(commit)) throw new UserError(`The remote has no branch, tag or commit "${ref}"`)
    return { repository, commit }
  }

  const single = [REMOTE, `+${ref}:refs/fetched`]
  try {
    return await attempt(["--depth=1", ...single], "refs/fetched")
  } catch (error) {
    const isUnknownName = isCommitPrefix(ref) && /couldn't find remote ref/i.test(messageOf(error))
    if (!isUnknownName && !NEEDS_HISTORY.test(messageOf(error))) throw error
    if (!isCommitPrefix(ref)) return attempt(single, "refs/fetched")
    return attempt([REMOTE, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"], ref)
  }
}

/** Fetches files that a filter left out. False if the server does not hand out single files. */
export async function fetchBlobs(repository: string, remote: Remote, ids: string[]): Promise<boolean> {
  try {
    await git(repository, [...FETCH, "--filter=blob:none", "--stdin", REMOTE], { remote, input: `${ids.join("\n")}\n` })
    return true
  } catch (error) {
    if (NEEDS_HISTORY.test(messageOf(error))) return false
    throw error
  }
}

/** All that `git init --bare` is needed for, without a process, or the hooks of the user's template. */
function createRepository(scratch: string, format?: string): string {
  const folder = mkdtempSync(join(scratch, "git"))
  for (const name of ["objects", "refs"]) mkdirSync(join(folder, name))
  writeFileSync(join(folder, "HEAD"), "ref: refs/heads/none\n")
  const extensions = format ? `[extensions]\nobjectformat = ${format}\n` : ""
  writeFileSync(join(folder, "config"), `[core]\nrepositoryformatversion = 1\nbare = true\n${extensions}`)
  return folder
}
