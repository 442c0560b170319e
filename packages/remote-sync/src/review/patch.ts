import { existsSync } from "node:fs"
import { join } from "node:path"
import { printable } from "@opencode-kit/core"
import { withScratch } from "../cache/folders.ts"
import { git } from "../git/run.ts"

const DIFF = "diff --no-index --no-color --no-ext-diff --no-textconv --".split(" ")

/** One file's changed lines, with invisible characters spelt out. */
export async function patchOf(path: string, oldRoot: string | undefined, newRoot: string): Promise<string> {
  const sides = [oldRoot, newRoot].map((root) =>
    root && existsSync(join(root, path)) ? join(root, path) : "/dev/null",
  )
  const output = await withScratch((scratch) => git(scratch, [...DIFF, ...sides], { successCodes: [0, 1] }))
  const lines = String(output).trimEnd().split(/\r?\n/)
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"))
  const hunks = firstHunk < 0 ? ["(not text)"] : lines.slice(firstHunk)
  return ["", `--- ${path}`, ...hunks].map((line) => line.split("\t").map(printable).join("\t")).join("\n")
}
