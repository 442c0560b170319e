/** A model that the user can run. */
export interface Model {
  provider: string
  id: string
  name: string
}

const PREFERRED_PROVIDER = "github-copilot"

/** The first of `wanted` that the user can run. Names are compared by their words, so no list of models is kept. */
export function resolveModel(wanted: string[], available: Model[], usualProvider?: string): Model | undefined {
  const rank = ({ provider }: Model): number =>
    provider === PREFERRED_PROVIDER ? 0 : provider === usualProvider ? 1 : 2
  for (const name of wanted) {
    const [best] = candidates(name, available).sort((a, b) => rank(a) - rank(b))
    if (best) return best
  }
  return undefined
}

function candidates(name: string, available: Model[]): Model[] {
  const exact = available.filter(({ provider, id }) => `${provider}/${id}` === name)
  if (exact.length > 0) return exact
  const { words, version } = signature(name)
  const same = available.filter((model) =>
    signaturesOf(model).some((its) => its.words === words && its.version === version),
  )
  // The shorter id is the alias that follows updates, not a dated release.
  if (same.length > 0 || !/^[a-z]+$/i.test(name)) return same.sort((a, b) => a.id.length - b.id.length)
  // One word, such as "sonnet", is a family: take its newest member.
  const newest = (model: Model): string => signaturesOf(model)[0].version
  return available
    .filter((model) => signaturesOf(model)[0].words.split(" ").includes(words))
    .sort((a, b) => newest(b).localeCompare(newest(a), "en", { numeric: true }) || a.id.length - b.id.length)
}

interface Signature {
  words: string
  version: string
}

const signatures = new WeakMap<Model, [Signature, Signature]>()

function signaturesOf(model: Model): [Signature, Signature] {
  const known = signatures.get(model) ?? [signature(model.id), signature(model.name)]
  signatures.set(model, known)
  return known
}

/** "Claude Sonnet 4.5 (copilot)", "claude-4.5-sonnet" and "anthropic/claude-sonnet-4-5-20250929" have the same one. */
function signature(name: string): Signature {
  const bare = name.toLowerCase().replace(/^.*\/|\(.*?\)|\d{4}-?\d\d-?\d\d|\b(latest|preview)\b/g, " ")
  const words = (bare.match(/[a-z]+/g) ?? []).sort().join(" ")
  return { words, version: (bare.match(/\d+/g) ?? []).join(".").replace(/\.0$/, "") }
}
