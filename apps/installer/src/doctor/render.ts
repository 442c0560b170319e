import { relative } from "node:path"
import { formatTable, isInside, printable } from "@opencode-kit/core"
import type { PluginReport, Report } from "./examine.ts"

const MAX_SOURCES = 15

export function render({ directory, opencode, plugins, promptBytes, problems }: Report): string {
  const short = (path: string): string =>
    path.startsWith(directory) && isInside(directory, path) ? relative(directory, path) || "." : path
  const installed = plugins.flatMap(({ name, installations }) =>
    installations.length === 0
      ? [[name, "not installed"]]
      : installations.map(({ standing, path }, index) => [
          index === 0 ? name : "",
          standing === "foreign" ? "linked or foreign" : standing,
          short(path),
        ]),
  )
  const sections = [`OpenCode ${opencode ?? "not found"}, in ${printable(directory)}`, formatTable(installed)]
  for (const plugin of plugins) if (plugin.items.length > 0) sections.push(loaded(plugin))

  if (promptBytes.length > 0) {
    const total = (rows: Report["promptBytes"]): string => String(rows.reduce((sum, { bytes }) => sum + bytes, 0))
    const width = total(promptBytes).length
    const rows = promptBytes
      .slice(0, MAX_SOURCES)
      .map(({ source, bytes }) => [String(bytes).padStart(width), short(source)])
    const rest = promptBytes.slice(MAX_SOURCES)
    if (rest.length > 0) rows.push([total(rest).padStart(width), `${rest.length} smaller sources (--json lists them)`])
    sections.push(`Added to every prompt: about ${total(promptBytes)} bytes\n${formatTable(rows, "  ")}`)
  }

  // Errors come last, where they stay on the screen.
  for (const severity of ["note", "error"] as const) {
    const lines = problems
      .filter((problem) => problem.severity === severity)
      .map(
        ({ file, line, message, remedy }) =>
          `  ${printable(`${short(file)}${line ? `:${line}` : ""}: ${message}`)}\n    ${printable(remedy)}`,
      )
    if (lines.length > 0)
      sections.push([`${severity === "note" ? "Notes" : "Errors"} (${lines.length})`, ...lines].join("\n"))
  }
  if (!problems.some(({ severity }) => severity === "error")) sections.push("No errors.")
  return sections.join("\n\n")
}

function loaded({ name, isOn, items }: PluginReport): string {
  const kinds = [...new Set(items.map(({ kind }) => kind))]
  const rows = kinds.map((kind) => {
    const names = items.filter((item) => item.kind === kind).map((item) => item.name)
    return [kind, String(names.length), names.join(", ")]
  })
  return `${name} ${isOn ? "loads" : "would load"}\n${formatTable(rows, "  ")}`
}
