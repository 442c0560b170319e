import { formatProblem, type Problem, printable, UserError, unknownName } from "@opencode-kit/core"
import {
  type Address,
  type ConfigPlace,
  configProblems,
  findConfig,
  findGlobalConfig,
  labelOf,
  openProject,
  type Project,
  parseAddress,
  type SourceState,
  shortName,
} from "@opencode-kit/remote-sync/kit"

export const COMMON_OPTIONS = {
  global: { type: "boolean", description: "Use the global config, even in a project that has its own" },
  json: { type: "boolean", description: "Print the result as JSON" },
} as const

export function configPlace(isGlobal: boolean | undefined): ConfigPlace | undefined {
  return (isGlobal ? findGlobalConfig : findConfig)(process.cwd())
}

export function currentProject(isGlobal: boolean | undefined): Project {
  const place = configPlace(isGlobal)
  if (!place) throw new UserError('There is no remote-config.json. Start one with "opencode-kit remote add <source>".')
  return openProject(place)
}

/** An entry with a mistake is missing from the project, so a lock written now would lose it. */
export function sound(project: Project): Project {
  const problems = configProblems(project)
  if (problems.length > 0) throw new UserError(problems.map(describeProblem).join("\n"))
  return project
}

/** The sources that `names` mean, by label, URL, shorthand or last segment; all, if there is no name. */
export function statesNamed({ states, config }: Project, names: string[]): SourceState[] {
  const named = names.flatMap((name) => {
    const exact = states.filter(({ source }) => labelOf(source) === name)
    if (exact.length > 0) return exact
    const address = parseAddress({ url: name }, process.cwd())
    const found = states.filter(({ source }) => isMeant(source, address, name))
    if (found.length > 0) return found
    if (states.length === 0) throw new UserError(`${config.file} has no sources.`)
    const labels = states.map(({ source }) => labelOf(source))
    throw unknownName("source", labelOf(address), labels)
  })
  return names.length === 0 ? states : states.filter((state) => named.includes(state))
}

function isMeant(source: Address, address: Address, name: string): boolean {
  const { url, location, ref = source.ref, path = source.path } = address
  const isSameUrl = source.url.replace(/\.git$/, "") === url.replace(/\.git$/, "")
  const isSamePlace = source.location === location && source.isFolder === address.isFolder
  const isAddressed = (isSameUrl || isSamePlace) && ref === source.ref && path === source.path
  return isAddressed || name === shortName(source) || name === shortName({ url: source.url })
}

export function describeProblem(problem: Problem): string {
  return printable(formatProblem(problem))
}

export function shortCommit(commit: string | undefined): string {
  return commit?.slice(0, 7) ?? "-"
}
