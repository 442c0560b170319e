import { globMatcher } from "@opencode-kit/core"
import type { Filter } from "./schema.ts"

/** Tests an item by all of its names. An exclusion beats an inclusion. */
export function filterTest(filter: Filter): (names: string[]) => boolean {
  const include = includedNames(filter)?.map(nameTest)
  const exclude = (filter === "*" || Array.isArray(filter) ? [] : (filter.exclude ?? [])).map(nameTest)
  return (names) => (include?.some((test) => names.some(test)) ?? true) && !exclude.some((test) => names.some(test))
}

/** Undefined if the filter starts from everything. */
export function includedNames(filter: Filter): string[] | undefined {
  if (filter === "*") return undefined
  return Array.isArray(filter) ? filter : filter.include
}

export function nameTest(written: string): (name: string) => boolean {
  const pattern = written.trim().replaceAll("\\", "/").replace(/^\.\//, "").toLowerCase()
  if (pattern === "*") return () => true
  const matches = /[*?[{]/.test(pattern) ? globMatcher([pattern]) : undefined
  return (name) => name.toLowerCase() === pattern || matches?.(name) === true
}
