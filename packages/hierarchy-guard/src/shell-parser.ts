import type { ShellParser } from "@opencode-kit/core"
import { librarySource } from "./library-source.ts" with { type: "macro" }

let parser: ShellParser | undefined

/** Bundled as text and compiled on first use. As code, merely scanning it would take most of the plugin's start-up. */
export function shellParser(): ShellParser {
  if (parser) return parser
  const loaded = { exports: {} as ShellParser }
  new Function("module", librarySource("unbash"))(loaded)
  parser = loaded.exports
  return parser
}
