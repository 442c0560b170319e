import { messageOf } from "@opencode-kit/core"
import { collectSnapshots, DAY_MS } from "./cache/collect.ts"
import { withScratch } from "./cache/folders.ts"
import { snapshotFromFolder } from "./cache/from-folder.ts"
import { snapshotFromGit } from "./cache/from-git.ts"
import { readHead, writeHead } from "./cache/heads.ts"
import { hasSnapshot } from "./cache/snapshot.ts"
import type { Address } from "./config/address.ts"
import type { ConfigPlace } from "./config/find.ts"
import { isCommitPrefix, listedCommit } from "./git/repository.ts"
import type { Remote } from "./git/run.ts"
import { openProject, type Project, recordUses } from "./project.ts"

export type Connection = Omit<Remote, "location">

/** A commit, or Git's reason for having none. */
export type Outcome = { commit: string; failure?: undefined } | { commit?: undefined; failure: string }

/** Brings the latest snapshot into the cache and makes it the one in use. A failure changes no content. */
export async function refresh(address: Address, connection: Connection): Promise<Outcome> {
  const checkedAt = Date.now()
  const outcome = await outcomeOf(fetchLatest(address, connection))
  const known = readHead(address)
  const { checkedAt: rivalAt = 0 } = known
  // Another process may have begun later and finished sooner.
  if (rivalAt > checkedAt && rivalAt <= Date.now() && !known.failure) return outcome
  writeHead(address, { ...(outcome.commit ? {} : known), ...outcome, checkedAt })
  return outcome
}

/** Brings the latest snapshot into the cache, and returns its commit. */
export async function fetchLatest(address: Address, connection: Connection): Promise<string> {
  const { location, ref = "HEAD", path, isFolder } = address
  if (isFolder) return snapshotFromFolder(location, path)
  const { commit: known } = readHead(address)
  // A first fetch is spared the question of whether anything is new.
  const commit = known && (await latestCommit(address, connection, known))
  if (commit && hasSnapshot({ commit, path })) return commit
  return snapshotFromGit({ ...connection, location }, ref, path)
}

/** Fetches nothing. Undefined if the remote does not list the ref. */
export async function latestCommit(
  { location, ref }: Address,
  connection: Connection,
  known: string | undefined,
): Promise<string | undefined> {
  if (isCommitPrefix(ref) && known?.startsWith(ref.toLowerCase())) return known
  return withScratch((scratch) => listedCommit(scratch, { ...connection, location }, ref))
}

export function outcomeOf(attempt: Promise<string>): Promise<Outcome> {
  return attempt.then(
    (commit) => ({ commit }),
    (error) => ({ failure: messageOf(error) }),
  )
}

/** The results are in the order of `addresses`. */
export async function inParallel<Each extends Address, Result>(
  addresses: Each[],
  work: (address: Each) => Promise<Result>,
): Promise<Result[]> {
  // By default an SSH server drops connections when more than ten are logging in.
  const width = addresses.every(({ url }) => url.startsWith("http")) ? 24 : 8
  const queue = addresses.entries()
  const results: Result[] = []
  const drain = async (): Promise<void> => {
    for (const [index, address] of queue) results[index] = await work(address)
  }
  await Promise.all(Array.from({ length: width }, drain))
  return results
}

/** After any fetching: records what the config now uses, and clears away what nothing needs. */
export function settle(place: ConfigPlace): Project {
  const project = openProject(place)
  recordUses(project)
  collectSnapshots(DAY_MS)
  return project
}
