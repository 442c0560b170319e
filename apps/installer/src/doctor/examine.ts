import { inspect as inspectCopilot } from "@opencode-kit/copilot-adapter/kit"
import {
  applyPrecedence,
  type InspectedItem,
  type Inspection,
  isTurnedOff,
  offSwitch,
  type Problem,
  problemFrom,
} from "@opencode-kit/core"
import { inspect as inspectGuard } from "@opencode-kit/hierarchy-guard/kit"
import { inspect as inspectRemote } from "@opencode-kit/remote-sync/kit"
import { inspect as inspectSkills } from "@opencode-kit/skills/kit"
import { inspect as inspectTailshare } from "@opencode-kit/tailshare/kit"
import { components } from "../install/components.ts"
import { opencodeVersion } from "../opencode-version.ts"
import { findInstallations, type Installation } from "./installations.ts"

export interface Report {
  directory: string
  opencode: string | null
  plugins: PluginReport[]
  /** What each source adds to every model request, largest first. */
  promptBytes: { source: string; bytes: number }[]
  problems: (Problem & { plugin?: string })[]
}

export interface PluginReport {
  name: string
  isOn: boolean
  installations: Installation[]
  /** What it loads here or, if it is not on, would load. */
  items: InspectedItem[]
}

const INSPECTORS = new Map([
  ["copilot-adapter", inspectCopilot],
  ["remote-sync", inspectRemote],
  ["hierarchy-guard", inspectGuard],
  ["tailshare", inspectTailshare],
  ["skills", inspectSkills],
])

// Their files show that the user wants them, so they are worth a look before they are installed.
const FILE_DRIVEN = ["copilot-adapter", "remote-sync"]

export async function examine(directory: string): Promise<Report> {
  // OpenCode is slow to answer, so let it start first.
  const version = opencodeVersion()
  const found = components.map((component) => {
    const { name } = component
    const installations = findInstallations(component, directory)
    const isOn = installations.length > 0 && !isTurnedOff(name)
    return { name, isOn, installations, ...inspected(name, directory, isOn || FILE_DRIVEN.includes(name)) }
  })
  const on = found.filter(({ isOn }) => isOn)
  for (const [index, inspection] of applyPrecedence(on, directory).entries()) Object.assign(on[index] ?? {}, inspection)

  const opencode = (await version) ?? null
  const problems = found.flatMap((plugin) =>
    [...setUpProblems(plugin, directory), ...plugin.problems].map((problem) => ({ plugin: plugin.name, ...problem })),
  )
  return {
    directory,
    opencode,
    plugins: found.map(({ problems: _, ...plugin }) => plugin),
    promptBytes: bytesBySource(on.flatMap(({ items }) => items)),
    problems: [...versionProblems(opencode), ...problems],
  }
}

function inspected(name: string, directory: string, isWanted: boolean): Inspection {
  try {
    return (isWanted && INSPECTORS.get(name)?.(directory)) || { items: [], problems: [] }
  } catch (error) {
    return { items: [], problems: [problemFrom(error, directory)] }
  }
}

function setUpProblems({ name, isOn, installations, items }: PluginReport, directory: string): Problem[] {
  const note = (file: string, message: string, remedy: string): Problem => ({ severity: "note", file, message, remedy })
  const install = `Run "opencode-kit install ${name}"`
  const outdated = installations.filter(({ standing }) => standing === "outdated")
  const problems = outdated.map(({ path }) => note(path, "This copy is not the current one", `${install} there.`))
  if (installations.length === 0 && items.length > 0)
    problems.push(note(directory, `${name} is not installed, so nothing of it loads`, `${install}.`))
  if (installations.length > 0 && !isOn)
    problems.push(note(directory, `${name} is turned off`, `Unset ${offSwitch(name)}.`))
  return problems
}

const OLDEST = new Map([
  ["0", "1.14.34"],
  ["1", "1.14.34"],
  ["2", "2.1.2"],
])

function versionProblems(version: string | null): Problem[] {
  if (!version)
    return [
      {
        severity: "note",
        file: "opencode",
        message: "No OpenCode answers on PATH",
        remedy: "Install it, or add it to PATH.",
      },
    ]
  const oldest = OLDEST.get(version.split(".")[0] ?? "")
  if (!oldest || version.localeCompare(oldest, "en", { numeric: true }) >= 0) return []
  return [
    {
      severity: "error",
      file: "opencode",
      message: `OpenCode ${version} is older than ${oldest}`,
      remedy: 'Run "opencode upgrade".',
    },
  ]
}

function bytesBySource(items: InspectedItem[]): Report["promptBytes"] {
  const totals = new Map<string, number>()
  for (const { source, promptBytes } of items)
    if (promptBytes > 0) totals.set(source, (totals.get(source) ?? 0) + promptBytes)
  return Array.from(totals, ([source, bytes]) => ({ source, bytes })).sort((a, b) => b.bytes - a.bytes)
}
