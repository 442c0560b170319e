/** A name for a cache entry. Not for anything that must resist forgery, but it spares loading `node:crypto`. */
export function shortHash(text: string): string {
  let [low, high] = [0x811c9dc5, 0x1b873593]
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193)
    high = Math.imul(high ^ low, 0x5bd1e995) ^ (high >>> 15)
  }
  return [low, high].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("")
}
