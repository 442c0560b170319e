import { closeSync, openSync, readSync, statSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import { isFolder, isInside } from "@opencode-kit/core"

const SCRIPT_EXTENSION = /\.(sh|bash|zsh|fish|ps1|bat|cmd|py|rb|pl|php|lua|[cm]?[jt]sx?|go|jar|dll|cs|java|awk|jq)$/i
const INTERPRETER = /^(\.|source|(ba|z|da)?sh|pwsh|python[\d.]*|node|bun|deno|tsx|ruby|perl|php)$/
const WORD = /(\d?>>?\s*)?((?:\$\([^)]*\)|"[^"]*"|'[^']*'|\\.|[^\s;&|<>()`"'=])+)/g
const LEADING_VARIABLE = /^(\$\([^)]*\)|\$\{\{.*?\}\}|\$\{[^}]*\}|\$\w+)[\\/]/

/**
 * The files in the repository that a command may run, whether they exist yet or not. Logs and other data are left
 * out: a hook that writes to one would end its own trust.
 */
export function namedScripts(command: string | string[], bases: string[], root: string): string[] {
  const words =
    typeof command === "string"
      ? wordsOf(command)
      : command.flatMap((argument) => [argument, ...wordsOf(argument).filter((word) => word !== argument)])
  const paths = words.map((word) => word.replace(LEADING_VARIABLE, "").replaceAll("\\", "/"))
  const candidates = (path: string, from: string[]): string[] =>
    from.map((base) => resolve(base, path)).filter((file) => isInside(root, file))
  const entered = paths.flatMap((path, index) =>
    /^(cd|--directory|--prefix|-C)$/.test(words[index - 1] ?? "") ? candidates(path, bases).filter(isFolder) : [],
  )
  const folders = [...new Set([...bases, ...entered])]
  return paths.flatMap((path, index) => {
    if (/^(npm|pnpm|yarn|bun)$/.test(path)) return folders.map((folder) => join(folder, "package.json"))
    if (path === "make") return folders.map((folder) => join(folder, "Makefile"))
    if (path.startsWith("-") || path.length > 255 || path.includes("\0")) return []
    const files = candidates(path, folders)
    if (SCRIPT_EXTENSION.test(path)) return files
    if (!INTERPRETER.test(basename(words[index - 1] ?? ""))) return files.filter(isProgram)
    return files.flatMap((file) =>
      isFolder(file)
        ? ["index.js", "package.json", "__main__.py"].map((name) => join(file, name))
        : [file, `${file}.js`],
    )
  })
}

function wordsOf(line: string): string[] {
  return Array.from(line.matchAll(WORD)).flatMap(([, redirection, word = ""]) => {
    if (redirection) return []
    const bare = word.replace(/["']/g, "").replaceAll("\\ ", " ")
    // Quotes may hold a path with spaces, or a whole command for `sh -c`. So may `$(…)`.
    const inner = /^(?:["']|\$\()(.*)["')]$/s.exec(word)?.[1]
    return inner && /[\s;&|]/.test(inner) ? [bare, ...wordsOf(inner)] : [bare]
  })
}

function isProgram(file: string): boolean {
  try {
    const stats = statSync(file)
    if (!stats.isFile()) return false
    if (stats.mode & 0o111) return true
    const [descriptor, head] = [openSync(file, "r"), Buffer.alloc(2)]
    readSync(descriptor, head)
    closeSync(descriptor)
    return head.toString() === "#!"
  } catch {
    // Most words name no file.
    return false
  }
}
