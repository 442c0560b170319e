import { type Backend, backendOf, isBelow, isSameHost, linkTo, type Mapping, prefixOf } from "../tailscale/mapping.ts"
import type { LoopbackLink } from "./find.ts"

/** Gives the tailnet URL that reaches the same page as a loopback link, if there is one. */
export type Resolve = (link: LoopbackLink) => string | undefined

interface Route {
  mapping: Mapping
  backend: Backend
  /** Longer mounts on the same port, which take the requests below them. */
  rivals: string[]
}

export function createResolver(mappings: Mapping[]): Resolve {
  const routes = new Map<number, Route[]>()
  // An app at `/` works whole. Under a path, its root-relative assets may not.
  for (const mapping of mappings.toSorted((one, other) => one.mount.length - other.mount.length)) {
    const backend = backendOf(mapping)
    if (!backend) continue
    const rivals = mappings
      .filter(({ port, mount }) => port === mapping.port && mount.length > mapping.mount.length)
      .map(({ mount }) => prefixOf(mount))
    routes.set(backend.port, [...(routes.get(backend.port) ?? []), { mapping, backend, rivals }])
  }
  return (link) => {
    for (const { mapping, backend, rivals } of routes.get(link.port) ?? []) {
      if (backend.scheme !== link.scheme || !isSameHost(backend.host, link.host)) continue
      if (!isBelow(backend.base, link.path)) continue
      const rest = link.path.slice(backend.base.length)
      const path = rest.startsWith("/") ? rest : `/${rest}`
      if (rivals.some((rival) => isBelow(rival, prefixOf(mapping.mount) + path))) continue
      return linkTo({ ...mapping, host: link.credentials + mapping.host }, path)
    }
    return undefined
  }
}
