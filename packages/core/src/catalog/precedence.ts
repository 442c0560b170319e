import type { CatalogSource } from "../host/registry.ts"
import type { Catalog, Named } from "./catalog.ts"

export type NamedKind = "agents" | "commands" | "skills" | "servers"

export const BUILT_IN_AGENTS = new Set(["build", "plan", "general", "explore", "title", "summary", "compaction"])

/** 1.x keeps agents in a plain object, so the names of its inherited members are taken too. */
export function isBuiltInAgent(name: string): boolean {
  return BUILT_IN_AGENTS.has(name.toLowerCase()) || name in {}
}

/** What `source` may register: the first of each name in it, unless a source of lower rank has that name. */
export function winners<Kind extends NamedKind>(
  kind: Kind,
  source: CatalogSource,
  all: CatalogSource[],
): Catalog[Kind] {
  const taken = new Set<string>()
  for (const { rank, catalog } of all) if (rank < source.rank) for (const { name } of catalog[kind]) taken.add(name)
  const isFree = ({ name }: Named): boolean => {
    if (taken.has(name) || (kind === "agents" && isBuiltInAgent(name))) return false
    taken.add(name)
    return true
  }
  return (source.catalog[kind] as Named[]).filter(isFree) as Catalog[Kind]
}
