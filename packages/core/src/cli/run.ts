import { parseArgs } from "node:util"
import { closest } from "../closest.ts"
import { hasCode, messageOf, UsageError, UserError } from "../errors.ts"
import type { Command } from "./command.ts"
import { helpText } from "./help.ts"

/** Runs a program's command line and sets its exit code: 0 success, 1 finding or failure, 2 bad usage. */
export async function runProgram(name: string, version: string, root: Command): Promise<void> {
  process.stdout.on("error", (error) => {
    // `| head` closes the pipe early.
    if (!hasCode(error, "EPIPE")) throw error
  })
  const args = process.argv.slice(2)
  if (args[0] === "--version") return console.log(version)
  process.exitCode = await runCommand(name, root, args)
}

async function runCommand(path: string, command: Command, args: string[]): Promise<number> {
  try {
    const [word, ...rest] = args
    if (!command.subcommands || word === undefined || word.startsWith("-")) return await runLeaf(path, command, args)
    if (word === "help") return await runCommand(path, command, [...rest, "--help"])
    const entry = Object.hasOwn(command.subcommands, word) ? command.subcommands[word] : undefined
    if (!entry) throw unknownName("command", word, Object.keys(command.subcommands))
    return await runCommand(`${path} ${word}`, await entry.load(), rest)
  } catch (error) {
    const isExpected = error instanceof UserError || (error instanceof Error && "syscall" in error)
    if (!isExpected) throw error
    console.error(`${path}: ${error.message}`)
    if (!(error instanceof UsageError)) return 1
    console.error(`See "${path} --help".`)
    return 2
  }
}

async function runLeaf(path: string, command: Command, args: string[]): Promise<number> {
  const { values, positionals } = parse(command, args)
  if (values.help) {
    console.log(helpText(path, command))
    return 0
  }
  if (!command.run) {
    console.error(helpText(path, command))
    return 2
  }
  const expected = command.positionals ?? []
  const missing = expected[positionals.length]
  if (missing?.startsWith("<")) throw new UsageError(`Missing ${missing}.`)
  const extra = positionals[expected.length]
  if (extra !== undefined && !expected.at(-1)?.includes("...")) throw new UsageError(`Unexpected argument "${extra}".`)
  return command.run(values as never, positionals)
}

function parse(command: Command, args: string[]): { values: Record<string, unknown>; positionals: string[] } {
  const options = { ...command.options, help: { type: "boolean", short: "h" } } as const
  try {
    return parseArgs({ args, options, allowPositionals: true })
  } catch (error) {
    if (!hasCode(error, "ERR_PARSE_ARGS_UNKNOWN_OPTION")) throw new UsageError(messageOf(error))
    const known = Object.keys(options).map((name) => `--${name}`)
    throw unknownName("option", /'([^']*)'/.exec(messageOf(error))?.[1] ?? "", known)
  }
}

export function unknownName(kind: string, word: string, known: string[]): UsageError {
  const likely = closest(word, known)
  const advice = likely ? `Did you mean "${likely}"?` : `Choose from: ${known.join(", ")}.`
  return new UsageError(`Unknown ${kind} "${word}". ${advice}`)
}
