import { type Agent, findAgent, isBuiltInAgent, linkAgents } from "@opencode-kit/core"
import type { Item } from "./content.ts"
import type { Read } from "./definition.ts"

/** Gives each item the name that it is loaded under. Filters have no say, so a name is the same for everyone. */
export function settleNames(all: Read[]): Item[] {
  for (const { item, place, name } of all) {
    const own = [name, item.value?.name ?? name]
    item.names.push(...own, ...(place.bundle ? own.map((each) => `${place.bundle?.name}/${each}`) : []))
  }
  const reads = [...groups(all, ({ item, file }) => `${item.kind} ${item.value?.name ?? file}`)].flatMap((group) => {
    const distinct = withoutCopies(group)
    if (distinct.length > 1) distinct.forEach(qualify)
    return distinct
  })
  link(reads)
  for (const { item } of reads) item.names = [...new Set([...item.names, item.value?.name ?? ""])].filter(Boolean)
  return reads.map(({ item }) => item)
}

function groups(reads: Read[], keyOf: (read: Read) => string): Iterable<Read[]> {
  const byKey = new Map<string, Read[]>()
  for (const read of reads) {
    const group = byKey.get(keyOf(read)) ?? []
    group.push(read)
    byKey.set(keyOf(read), group)
  }
  return byKey.values()
}

/** Repositories link or copy one file into several tools' folders. Two bundles' copies may have other neighbours. */
function withoutCopies(group: Read[]): Read[] {
  const kept: Read[] = []
  for (const read of group) {
    const original = kept.find(({ file, text, place }) => file === read.file || (!place.bundle && text === read.text))
    if (original) original.item.names.push(...read.item.names)
    else kept.push(read)
  }
  return kept
}

function qualify({ item: { kind, value }, place: { bundle }, name }: Read, position: number): void {
  if (!value) return
  if (kind === "skills") {
    const qualified = bundle ? `${bundle.name}-${name}` : position > 0 ? name : value.name
    if (qualified !== value.name) Object.assign(value, { name: qualified, isRegular: false })
  } else if (bundle) value.name = `${bundle.name}/${value.name}`.replace(/\s+/g, "-")
}

/** A name in a bundle means that bundle's agent before any other. */
function link(reads: Read[]): void {
  const agents = reads.flatMap(({ item }): Agent[] => (item.kind === "agents" && item.value ? [item.value] : []))
  linkAgents(agents)
  for (const group of groups(reads, ({ place }) => place.bundle?.folder ?? "")) {
    for (const { item } of group) {
      const written = item.kind === "commands" ? item.value?.agent : undefined
      if (!written || !item.value || isBuiltInAgent(written)) continue
      const neighbour = group.find((other) => other.item.kind === "agents" && other.item.names.includes(written))
      const agent = neighbour?.item.value ?? findAgent(agents, written)
      if (agent) Object.assign(item.value, { agent: agent.name })
    }
  }
}
