import { lstatSync, readFileSync } from "node:fs"
import { sha256 } from "@opencode-kit/core"
import type { KitFile } from "./components.ts"

/** How a file on disk relates to the one that this installer carries. */
export type Standing = "absent" | "current" | "outdated" | "newer" | "edited" | "foreign"

// Each of our files ends with the hash of what precedes it, so any version knows any other's untouched copy.
const SEAL = /^(?:\/\/|<!--) sha256:([0-9a-f]{64})(?: -->)?\n$/
const BANNER = /^\/\*! opencode-kit \S+ (\S+)/m

export function sealMarkdown(text: string): string {
  return `${text}<!-- sha256:${sha256(text)} -->\n`
}

export function standingOf({ path, content }: KitFile): Standing {
  const link = lstatSync(path, { throwIfNoEntry: false })
  if (!link) return "absent"
  // We make no links, so one is the user's arrangement whatever it points to.
  if (!link.isFile()) return "foreign"
  // Git may have changed the line ends of a committed copy.
  const found = readFileSync(path, "utf8").replaceAll("\r\n", "\n")
  if (found === content) return "current"
  const end = found.lastIndexOf("\n", found.length - 2) + 1
  if (SEAL.exec(found.slice(end))?.[1] !== sha256(found.slice(0, end))) {
    return BANNER.test(found) || found.includes("<!-- sha256:") ? "edited" : "foreign"
  }
  const [theirs = "", ours = ""] = [found, content].map((text) => BANNER.exec(text)?.[1])
  return theirs.localeCompare(ours, "en", { numeric: true }) > 0 ? "newer" : "outdated"
}
