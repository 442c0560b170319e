import type { Command } from "./command.ts"
import { formatTable } from "./table.ts"

export function helpText(path: string, command: Command): string {
  const commands = Object.entries(command.subcommands ?? {}).map(([name, { summary }]) => [name, summary])
  const options = Object.entries(command.options ?? {}).map(([name, { short, type, value, description }]) => [
    `${short ? `-${short}, ` : ""}--${name}${type === "string" ? ` ${value ?? "VALUE"}` : ""}`,
    description,
  ])
  const commandWord = command.run ? "[command]" : "<command>"
  const usage = [
    path,
    commands.length > 0 && commandWord,
    ...(command.positionals ?? []),
    options.length > 0 && "[options]",
  ]
  return [
    command.summary,
    `Usage: ${usage.filter(Boolean).join(" ")}`,
    ...section("Commands", commands),
    ...section("Options", options),
    ...section("Examples", command.examples?.map((example) => [example]) ?? []),
  ].join("\n\n")
}

function section(title: string, rows: string[][]): string[] {
  return rows.length > 0 ? [`${title}:\n${formatTable(rows, "  ")}`] : []
}
