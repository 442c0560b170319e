import { formatProblem, type Problem, printable } from "@opencode-kit/core"
import type { PlannedLink } from "./links.ts"
import type { Plan } from "./plan.ts"

const CONFIG_LINES = { create: "create", update: "update", protect: "set mode 600 on" }
const COLOURS: Record<string, number> = { "-": 31, "+": 32, "~": 33 }

export function hasDrift({ config, links }: Plan): boolean {
  return config.action !== "keep" || links.some(({ action }) => action !== "keep" && action !== "copy")
}

/** The plan for `--json`. It holds no setting, only the masked diff. */
export function planData(plan: Plan): object {
  const { profile, config, links, losses, notes } = plan
  const changed = links.filter(({ action }) => action !== "keep")
  return { profile: profile.folder, role: profile.role, drift: hasDrift(plan), config, links: changed, losses, notes }
}

/** A line for each step of the plan, with the config's diff below its own. */
export function planLines({ config, links }: Plan): string[] {
  const configLines = config.action === "keep" ? [] : [`${CONFIG_LINES[config.action]} ${config.file}`]
  const linkLines = links.flatMap(({ action, path, target }) => {
    if (action === "link" || action === "relink") return [`${action} ${path} -> ${target}`]
    return action === "unlink" || action === "skip" ? [`${action} ${path}`] : []
  })
  return [...configLines.map(printable), ...config.diff.map(diffLine), ...linkLines.map(printable)]
}

function diffLine(line: string): string {
  const hasColour = process.stdout.isTTY && !process.env.NO_COLOR
  return hasColour ? `  \x1b[${COLOURS[line.charAt(0)]}m${printable(line)}\x1b[0m` : `  ${printable(line)}`
}

export function linkNote({ action, path }: PlannedLink): Problem[] {
  if (action !== "skip" && action !== "copy") return []
  const message =
    action === "copy"
      ? "This equals the profile's, but will not follow its changes"
      : "Skipped, as something else is in the way"
  return [{ severity: "note", file: path, message, remedy: "Move it aside and apply again to link it." }]
}

export function warn(notes: Problem[]): void {
  if (notes.length > 0) console.error(notes.map((note) => `warning: ${printable(formatProblem(note))}`).join("\n"))
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`
}
