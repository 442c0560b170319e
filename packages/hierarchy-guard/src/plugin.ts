import { contain, definePlugin, enforcePolicies, formatProblem, type Host, type Policies } from "@opencode-kit/core"
import { createJudge } from "./judge.ts"
import { logRefusal, refusalText } from "./refusals.ts"
import { type Delegation, loadSettings } from "./settings.ts"
import { REPORT_VARIABLE, snapshotFile, writeSnapshot } from "./snapshot.ts"

const REPORT_INTERVAL_MS = 50
/** Long enough to stay out of the way of the first request. */
const SNAPSHOT_DELAY_MS = 250

export default definePlugin({
  name: "hierarchy-guard",
  setup(host) {
    const reportFile = process.env[REPORT_VARIABLE]
    let delegation = currentDelegation(host)
    const { readPolicies } = enforcePolicies(host, {
      judge: (lineage) => createJudge(lineage, delegation),
      refuse(refused) {
        logRefusal(host.directory, refused)
        return refusalText(refused)
      },
      // Not on a subagent's task: an agent that may edit could then change the setting in mid-turn.
      onUserMessage() {
        delegation = currentDelegation(host)
      },
      onPolicies: createRecorder(host, reportFile),
    })
    if (reportFile) setInterval(contain(host, "report", readPolicies), REPORT_INTERVAL_MS).unref()
  },
})

function currentDelegation(host: Host): Delegation {
  const { delegation, problems } = loadSettings(host.directory)
  for (const problem of problems) host.notify(formatProblem(problem))
  return delegation
}

function createRecorder(host: Host, reportFile: string | undefined): (policies: Policies) => void {
  let unsaved: Policies | undefined
  const save = contain(host, "saving the agents", () => {
    const policies = unsaved
    unsaved = undefined
    if (policies) writeSnapshot(reportFile ?? snapshotFile(host.directory), policies)
  })
  host.on("dispose", save)
  return (policies) => {
    unsaved = policies
    setTimeout(save, reportFile ? 0 : SNAPSHOT_DELAY_MS).unref()
  }
}
