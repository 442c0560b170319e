import { join } from "node:path"
import { shortHash } from "@opencode-kit/core"
import { type Address, withoutCredentials } from "../config/address.ts"
import { cacheFolder, readRecord, replaceFile } from "./folders.ts"

/** What is known of one ref, or one pinned commit, of a remote. */
export interface Head {
  /** Of the last success. */
  commit?: string
  /** When the last attempt began. */
  checkedAt?: number
  /** Why it failed. */
  failure?: string
  /** A start has waited for it in vain. */
  isStalled?: boolean
}

function keyOf({ location, ref, path }: Address): string {
  return JSON.stringify([withoutCredentials(location), ref, path])
}

function fileOf(key: string): string {
  return join(cacheFolder("heads"), shortHash(key))
}

export function readHead(address: Address): Head {
  const key = keyOf(address)
  const stored = readRecord<{ key: string; head: Head }>(fileOf(key))
  // The hash can be forged, and one project's source must never pass for another's.
  return stored?.key === key ? stored.head : {}
}

export function writeHead(address: Address, head: Head): void {
  const key = keyOf(address)
  replaceFile(fileOf(key), JSON.stringify({ key, head }))
}
