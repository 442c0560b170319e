export interface Option {
  type: "boolean" | "string"
  description: string
  /** How help shows a string option's value. */
  value?: string
  short?: string
}

export type Options = Record<string, Option>
export type OptionValues<O extends Options> = {
  [Name in keyof O]?: O[Name]["type"] extends "string" ? string : boolean
}

export interface Command<O extends Options = Options> {
  summary: string
  /** Positionals as help shows them, which also bounds their number: `<required>`, `[optional]`, `[many...]`. */
  positionals?: string[]
  options?: O
  examples?: string[]
  /** Loaded on use, so that one command does not pay for another's imports. */
  subcommands?: Record<string, { summary: string; load: () => Command | Promise<Command> }>
  /** Resolves to the exit code. With subcommands, it runs when none is named. */
  run?(options: OptionValues<O>, positionals: string[]): number | Promise<number>
}

export function defineCommand<const O extends Options>(command: Command<O>): Command {
  return command as Command
}

/** Subcommands that are already in memory. */
export function subcommands(commands: Record<string, Command>): NonNullable<Command["subcommands"]> {
  return Object.fromEntries(
    Object.entries(commands).map(([name, command]) => [name, { summary: command.summary, load: () => command }]),
  )
}
