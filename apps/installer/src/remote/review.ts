import { defineCommand, formatTable, printable } from "@opencode-kit/core"
import {
  type Change,
  changesBetween,
  fetchLatest,
  labelOf,
  latestCommit,
  loadSnapshot,
  type Origin,
  type Outcome,
  originOf,
  outcomeOf,
  type Project,
  patchOf,
  type SourceState,
  select,
} from "@opencode-kit/remote-sync/kit"
import { withProgress } from "./progress.ts"
import { COMMON_OPTIONS, currentProject, shortCommit, sound, statesNamed } from "./project.ts"

export const outdated = defineCommand({
  summary: "Show the sources whose ref has moved on; exits 1 if any has",
  positionals: ["[source...]"],
  options: COMMON_OPTIONS,
  examples: ["opencode-kit remote outdated"],
  async run({ global, json }, names) {
    const project = sound(currentProject(global))
    const states = gitStates(project, names)
    const asked = states.map((state) => ({ ...state.source, current: currentCommit(state) }))
    const outcomes = await withProgress("Asking", asked, project.config.timeoutMs, (source, connection) =>
      // A ref that is not listed may be a commit, or a mistake: a fetch tells which.
      outcomeOf(
        latestCommit(source, connection, source.current).then((commit) => commit ?? fetchLatest(source, connection)),
      ),
    )
    const findings = states.map((state, index) => finding(state, outcomes[index])).filter(isNews)
    const moved = findings.filter(({ latest }) => latest)
    const rows = moved.map((each) => [labelOf(each), shortCommit(each.current), "->", shortCommit(each.latest)])
    return conclude(findings, json, formatTable(rows))
  },
})

export const diff = defineCommand({
  summary: "Show what an update would change, item by item; exits 1 if anything",
  positionals: ["[source...]"],
  options: { patch: { type: "boolean", short: "p", description: "Show the changed lines too" }, ...COMMON_OPTIONS },
  examples: ["opencode-kit remote diff", "opencode-kit remote diff agent-setup --patch"],
  async run({ patch, global, json }, names) {
    const project = sound(currentProject(global))
    const { timeoutMs, file } = project.config
    const states = gitStates(project, names)
    const outcomes = await withProgress(
      "Fetching",
      states.map(({ source }) => source),
      timeoutMs,
      async (source, connection) => {
        const { pin, snapshot, target } = states.find((state) => state.source === source) ?? {}
        // A new checkout has the lock but not yet its commit, without which all would look new.
        const old = pin && target && !snapshot ? await outcomeOf(fetchLatest(target, connection)) : undefined
        return old?.failure ? old : outcomeOf(fetchLatest(source, connection))
      },
    )
    const findings = states.map((state, index) => finding(state, outcomes[index]))
    const blocks: string[] = []
    for (const [index, { source }] of states.entries()) {
      const found = findings[index]
      if (!found?.latest || !isNews(found)) continue
      const selection = (commit: string) => select(loadSnapshot({ commit, path: source.path }), source, file)
      const [before, after] = [found.current ? selection(found.current) : undefined, selection(found.latest)]
      found.changes = changesBetween(before, after)
      blocks.push(`${labelOf(source)}: ${shortCommit(found.current)} -> ${shortCommit(found.latest)}`)
      blocks.push(formatTable(found.changes.map(changeRow), "  ") || "  Nothing that is loaded changes.")
      const files = new Set(patch && !json ? found.changes.flatMap((change) => change.files) : [])
      for (const path of files) blocks.push(await patchOf(path, before?.content.root, after.content.root))
    }
    return conclude(findings.filter(isNews), json, blocks.join("\n"))
  },
})

interface Finding extends Origin {
  current?: string
  latest?: string
  failure?: string
  changes?: Change[]
}

function gitStates(project: Project, names: string[]): SourceState[] {
  return statesNamed(project, names).filter(({ source }) => !source.isFolder)
}

function currentCommit({ pin, snapshot }: SourceState): string | undefined {
  return pin ?? snapshot?.commit
}

function finding(state: SourceState, outcome: Outcome | undefined): Finding {
  return {
    ...originOf(state.source),
    current: currentCommit(state),
    latest: outcome?.commit,
    failure: outcome?.failure,
  }
}

function isNews({ current, latest, failure }: Finding): boolean {
  return failure !== undefined || latest !== current
}

function conclude(findings: Finding[], json: boolean | undefined, text: string): number {
  if (json) console.log(JSON.stringify({ sources: findings }, null, 2))
  else {
    if (text || findings.length === 0) console.log(text || "Every source is up to date.")
    for (const each of findings) if (each.failure) console.error(printable(`error: ${labelOf(each)}: ${each.failure}`))
  }
  return findings.length > 0 ? 1 : 0
}

function changeRow({ change, kind, name, isCode, widenedTools, invisible }: Change): string[] {
  const marks = [
    isCode && "[code]",
    widenedTools.length > 0 && `[wider tools: ${widenedTools.join(", ")}]`,
    invisible.length > 0 && `[invisible: ${invisible.slice(0, 8).join(" ")}${invisible.length > 8 ? " ..." : ""}]`,
  ]
  return [change, kind, name, marks.filter(Boolean).join(" ")]
}
