import type * as JsYaml from "js-yaml"

const MAX_NODES = 20_000

/** The value of a YAML text, or undefined if it is invalid. Of a repeated key, the last counts. */
export function parseYaml(text: string): unknown {
  try {
    // OpenCode embeds Bun, whose parser needs no loading. The commands also run on Node.
    const value: unknown =
      typeof Bun === "undefined"
        ? (require("js-yaml") as typeof JsYaml).load(text, { json: true })
        : Bun.YAML.parse(text)
    return text.includes("&") && isAliasBomb(value) ? undefined : value
  } catch {
    return undefined
  }
}

/** Aliases let a few lines stand for billions of values, or for a cycle. */
function isAliasBomb(root: unknown): boolean {
  const nodes = [root]
  for (const node of nodes) {
    if (typeof node === "object" && node !== null && nodes.push(...Object.values(node)) > MAX_NODES) return true
  }
  return false
}
