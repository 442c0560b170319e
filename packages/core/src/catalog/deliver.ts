import type { Host } from "../host/host.ts"
import { type CatalogSource, sharedProject } from "../host/registry.ts"
import { deliverToV1 } from "../host/v1/catalog.ts"
import { deliverToV2 } from "../host/v2/catalog.ts"
import { formatProblem } from "../problem.ts"
import type { Catalog } from "./catalog.ts"
import { createDelivery } from "./delivery.ts"
import { deliverInstructions } from "./instructions.ts"

/** After the user's own definitions, the project's files win a name, then Git sources. */
const RANKS = { project: 1, git: 2, other: 3 }

const MAX_LOGGED_PROBLEMS = 20

/**
 * Registers a catalog with the host, in memory and for this project alone, and logs its errors. Call it once, in
 * set-up. The result replaces the catalog: all of it on 2.x, the instructions on 1.x.
 */
export function deliver(host: Host, origin: keyof typeof RANKS, catalog: Catalog): (next: Catalog) => void {
  const { sources } = sharedProject(host)
  const delivered = { agents: new Map(), servers: [] }
  const source: CatalogSource = {
    rank: RANKS[origin],
    catalog,
    delivered,
    unfinished: new Set(),
    refresh: () => undefined,
  }
  const delivery = createDelivery(host, source, sources)
  const refreshOthers = (): void => {
    for (const other of sources) if (other !== source) other.refresh()
  }

  sources.push(source)
  if (host.native.generation === 1) deliverToV1(delivery, host.native)
  else source.refresh = deliverToV2(delivery, host.native)
  host.on("dispose", () => {
    sources.splice(sources.indexOf(source), 1)
    refreshOthers()
  })

  let hasInstructions = false
  function publish(): void {
    // Hooks that run on every call are added only for a project that needs them.
    if (!hasInstructions && source.catalog.instructions.length > 0) {
      hasInstructions = true
      deliverInstructions(host, () => source.catalog.instructions)
    }
    const errors = source.catalog.problems.filter(({ severity }) => severity === "error")
    for (const problem of errors.slice(0, MAX_LOGGED_PROBLEMS)) host.log(formatProblem(problem))
    refreshOthers()
  }

  publish()
  return (next) => {
    source.catalog = next
    source.refresh()
    publish()
  }
}
