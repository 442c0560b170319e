import type * as Unbash from "unbash"

export interface ShellScan {
  /** Each simple command, as the text that 1.x matches its `bash` rules against. */
  commands: string[]
  /** The literal paths that 1.x checks against `external_directory`. */
  paths: string[]
}

const CHANGES_FOLDER = new Set(["cd", "chdir", "popd", "pushd", "push-location", "set-location"])
const TAKES_PATHS = new Set([...CHANGES_FOLDER, "rm", "cp", "mv", "mkdir", "touch", "chmod", "chown", "cat"])
/** The host's grammar does not count these as commands, though it looks inside them. */
const NOT_COMMANDS = new Set(["[", "declare", "export", "local", "readonly", "typeset", "unset", "unsetenv"])

/** Splits a script as 1.x does. Throws if it is not valid Bash, with a message that quotes none of it. */
export function scanShell(script: string): ShellScan {
  const { parse, forEachChild }: typeof Unbash = require("unbash")
  const scan: ShellScan = { commands: [], paths: [] }
  const prefixed = new Map<Unbash.SyntaxNode, number>()

  function visit(node: Unbash.SyntaxNode, outerSource: string, outerStatement?: Unbash.Statement): void {
    if (node.type === "Script" && node.errors?.length) throw new Error("the command is not valid Bash")
    const source = (node.type === "Script" && node.source) || outerSource
    const statement = node.type === "Statement" ? node : outerStatement
    const keyword = keywordOf(node)
    if (keyword) prefixed.set(keyword.command, keyword.pos)
    if (node.type === "Command") {
      const start = prefixed.get(node) ?? node.pos
      // To the host, a redirection belongs to the whole list or pipeline before it.
      const end = start === statement?.pos ? endWithHeredocs(node) : endBeforeRedirections(node)
      record(node, source.slice(start, end).trim(), start !== node.pos)
    }
    forEachChild(node, (child) => visit(child, source, statement))
  }

  function record({ name, args, prefix }: Unbash.Command, text: string, isPrefixed: boolean): void {
    if (!name) return
    const program = isPrefixed ? "" : name.text
    if (TAKES_PATHS.has(program)) scan.paths.push(...args.flatMap((argument) => literalPath(argument.text, program)))
    const isIgnored = CHANGES_FOLDER.has(program) || (NOT_COMMANDS.has(program) && prefix.length === 0)
    if (!isIgnored) scan.commands.push(text)
  }

  visit(parse(script), script)
  return scan
}

/** The host takes `time` and `coproc` for programs, and the command after them for their arguments. */
function keywordOf(node: Unbash.SyntaxNode): { pos: number; command: Unbash.SyntaxNode } | undefined {
  if (node.type === "Coproc") return { pos: node.pos, command: node.body }
  if (node.type !== "Pipeline") return undefined
  const [time, command] = [node.prefixes.find(({ type }) => type === "Time"), node.commands[0]]
  return time && command && { pos: time.pos, command }
}

function endBeforeRedirections({ name, suffix, end }: Unbash.Command): number {
  const first = suffix.findIndex(({ type }) => type === "Redirect" || type === "HereDoc")
  return first < 0 ? end : ((suffix[first - 1] ?? name)?.end ?? end)
}

function endWithHeredocs({ redirects, end }: Unbash.Command): number {
  return Math.max(end, ...redirects.map((one) => (one.type === "HereDoc" ? (one.closing ?? one.body).end : end)))
}

/** The part of an argument before any glob. Nothing for an option, or for what only the shell can expand. */
function literalPath(argument: string, program: string): string[] {
  if (argument.startsWith("-") || (program === "chmod" && argument.startsWith("+"))) return []
  const [path] = argument.replace(/^(["'])(.*)\1$/s, "$2").split(/[?*[]/)
  return path && !/^@?\(|[$`]/.test(path) ? [path] : []
}
