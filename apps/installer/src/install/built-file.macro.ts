import { readFileSync } from "node:fs"
import { join } from "node:path"

/** Runs at build time, so that the installer carries every file and needs no network. */
export function builtFile(name: string, file: string): string {
  return readFileSync(join(import.meta.dirname, "../../../../packages", name, "dist", file), "utf8")
}
