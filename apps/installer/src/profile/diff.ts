import { type Replace, redact, redactUrls } from "./redact.ts"
import { type Settings, toJson, type Value } from "./settings.ts"

/** A line for each value that goes (-), comes (+) or is reordered (~). No secret is in them. */
export function diffSettings(before: Settings, after: Settings): string[] {
  // Equal secrets get equal numbers, so a changed one still shows as a change.
  const numbers = new Map<string, number>()
  const mask: Replace = ({ text }) => {
    if (!numbers.has(text)) numbers.set(text, numbers.size + 1)
    return `<secret ${numbers.get(text)}>`
  }
  return diff("", redact(before, mask), redact(after, mask)).map((line) => redactUrls(line, [], mask))
}

function diff(path: string, before: Value | undefined, after: Value | undefined): string[] {
  if (before instanceof Map && after instanceof Map) return diffObjects(path, before, after)
  if (Array.isArray(before) && Array.isArray(after)) return diffArrays(path, before, after)
  if (before !== undefined && after !== undefined && toJson(before) === toJson(after)) return []
  return [...leaves("-", path, before), ...leaves("+", path, after)]
}

function diffObjects(path: string, before: Settings, after: Settings): string[] {
  const keys = [...new Set([...before.keys(), ...after.keys()])]
  const changes = keys.flatMap((key) => diff(childPath(path, key), before.get(key), after.get(key)))
  const oldOrder = [...before.keys()].filter((key) => after.has(key))
  const newOrder = [...after.keys()].filter((key) => before.has(key))
  if (oldOrder.every((key, index) => key === newOrder[index])) return changes
  return [...changes, `~ ${path || "(top level)"}: new order ${toJson(newOrder)}`]
}

function diffArrays(path: string, before: Value[], after: Value[]): string[] {
  const [oldItems, newItems] = [before.map((item) => toJson(item)), after.map((item) => toJson(item))]
  const only = (sign: string, items: string[], others: Set<string>): string[] =>
    items.flatMap((item, index) => (others.has(item) ? [] : [`${sign} ${path}[${index}]: ${item}`]))
  const [oldSet, newSet] = [new Set(oldItems), new Set(newItems)]
  const changes = [...only("-", oldItems, newSet), ...only("+", newItems, oldSet)]
  const isInOrder =
    oldItems.filter((item) => newSet.has(item)).join() === newItems.filter((item) => oldSet.has(item)).join()
  return isInOrder ? changes : [...changes, `~ ${path}: new order ${toJson(after)}`]
}

function leaves(sign: string, path: string, value: Value | undefined): string[] {
  if (value === undefined) return []
  if (!(value instanceof Map) || value.size === 0) return [`${sign} ${path}: ${toJson(value)}`]
  return [...value].flatMap(([key, child]) => leaves(sign, childPath(path, key), child))
}

function childPath(path: string, key: string): string {
  if (!/^[\w$-]+$/.test(key)) return `${path}[${JSON.stringify(key)}]`
  return path ? `${path}.${key}` : key
}
