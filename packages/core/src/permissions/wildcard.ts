// OpenCode's patterns: `*` is any text, `?` is one character, and a final ` *` may also match nothing at all.

const IGNORES_CASE = process.platform === "win32"

export function matchesWildcard(pattern: string, text: string): boolean {
  if (pattern === "*" || pattern === text) return true
  const wanted = normalised(pattern)
  const given = normalised(text)
  return matchesPlain(wanted, given) || (wanted.endsWith(" *") && matchesPlain(wanted.slice(0, -2), given))
}

export function hasWildcard(pattern: string): boolean {
  return pattern.includes("*") || pattern.includes("?")
}

/** Patterns that, between them, match exactly what both `a` and `b` match. Throws if they are too tangled. */
export function intersectWildcards(a: string, b: string): string[] {
  if (a === "*" || a === b) return [b]
  if (b === "*") return [a]
  if (!hasWildcard(a)) return matchesWildcard(b, a) ? [a] : []
  if (!hasWildcard(b)) return matchesWildcard(a, b) ? [b] : []
  const found = plainForms(a).flatMap((left) => plainForms(b).flatMap((right) => intersectPlain(left, right)))
  // The doubled star keeps the host from treating the final space as optional.
  return [...new Set(found)].map((pattern) => (pattern.endsWith(" *") ? `${pattern}*` : pattern))
}

function normalised(text: string): string {
  const slashed = text.includes("\\") ? text.replaceAll("\\", "/") : text
  return IGNORES_CASE ? slashed.toLowerCase() : slashed
}

function plainForms(pattern: string): string[] {
  const plain = normalised(pattern)
  return plain.endsWith(" *") ? [plain, plain.slice(0, -2)] : [plain]
}

/** Backtracks to the last star only, where a regular expression could take exponential time. */
function matchesPlain(pattern: string, text: string): boolean {
  let inPattern = 0
  let inText = 0
  let star = -1
  let afterStar = 0
  while (inText < text.length) {
    if (pattern[inPattern] === "*") {
      star = inPattern++
      afterStar = inText
    } else if (pattern[inPattern] === "?" || pattern[inPattern] === text[inText]) {
      inPattern++
      inText++
    } else if (star < 0) return false
    else {
      inPattern = star + 1
      inText = ++afterStar
    }
  }
  while (pattern[inPattern] === "*") inPattern++
  return inPattern === pattern.length
}

const MAX_PATTERNS = 500

function intersectPlain(a: string, b: string): string[] {
  const known = new Map<number, string[]>()
  const prefixed = (head: string, tails: string[]): string[] =>
    tails.map((tail) => (head === "*" && tail[0] === "*" ? tail : head + tail))

  function from(i: number, j: number): string[] {
    const key = i * (b.length + 1) + j
    const patterns = known.get(key) ?? [...new Set(step(i, j))]
    if (patterns.length > MAX_PATTERNS) throw new Error(`The patterns "${a}" and "${b}" have too many wildcards`)
    known.set(key, patterns)
    return patterns
  }

  function step(i: number, j: number): string[] {
    const [left, right] = [a[i], b[j]]
    if (left === "*" && right === "*") return prefixed("*", [...from(i + 1, j), ...from(i, j + 1)])
    if (left === "*") return [...from(i + 1, j), ...(right ? prefixed(right, from(i, j + 1)) : [])]
    if (right === "*") return [...from(i, j + 1), ...(left ? prefixed(left, from(i + 1, j)) : [])]
    if (!left || !right) return left === right ? [""] : []
    if (left !== right && left !== "?" && right !== "?") return []
    return prefixed(left === "?" ? right : left, from(i + 1, j + 1))
  }

  return from(0, 0)
}
