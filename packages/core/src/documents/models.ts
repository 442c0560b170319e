import type { Fields } from "./fields.ts"

/** The models that a file asks for, best first. Some authors join alternatives with pipes. */
export function readModels(fields: Fields): string[] {
  return (fields.list("model") ?? [])
    .flatMap((entry) => entry.split("|"))
    .map((name) => name.trim().replace(/^["']|["']$/g, ""))
    .filter((name) => !/^(inherit|auto|default)?( \(copilot\))?$/i.test(name))
}
