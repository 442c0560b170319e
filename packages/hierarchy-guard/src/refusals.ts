import { appendLog, logFile, parseRecord, type Refused, type Rule, readText } from "@opencode-kit/core"

const LOG_NAME = "hierarchy-guard-refusals"
const VERSION = 1
/** Keeps a whole entry within the length of a log line. */
const MAX_FIELD_LENGTH = 200

export interface LoggedRefusal {
  time: string
  directory: string
  sessionId: string
  agent: string
  action: string
  /** As much of the resource as is safe to keep. */
  target?: string
  /** The agent that has the rule. */
  deniedTo?: string
  rule?: string
  origin?: string
  cause?: string
}

export function formatRule({ action, resource, effect }: Rule): string {
  return `${action} ${JSON.stringify(resource)}: ${effect}`
}

/** What the model is told. */
export function refusalText({ agent, action, resource, denial, cause }: Refused): string {
  const target = resource === undefined || resource === "*" ? "" : ` on ${JSON.stringify(clipped(resource))}`
  const opening = `hierarchy-guard refused ${action}${target} to the agent "${agent}"${cause ? `: ${cause}` : ""}.`
  if (!denial) return opening
  const holder = denial.agent === agent ? "It has" : `It works for the agent "${denial.agent}", which has`
  const rule = `${holder} the rule ${formatRule(denial.rule)}, from ${denial.rule.origin}.`
  return `${opening} ${rule} Do not look for a way around it; if the task needs this, tell the user.`
}

export function logRefusal(directory: string, { sessionId, agent, action, resource, denial, cause }: Refused): void {
  const entry: Omit<LoggedRefusal, "time"> = {
    directory,
    sessionId,
    agent,
    action,
    target: resource && safeTarget(action, resource),
    deniedTo: denial?.agent,
    rule: denial && formatRule(denial.rule),
    origin: denial?.rule.origin,
    cause,
  }
  const clip = (_: string, value: unknown): unknown => (typeof value === "string" ? clipped(value) : value)
  appendLog(LOG_NAME, JSON.stringify({ version: VERSION, ...entry }, clip))
}

/** Oldest first. Lines of another version, and any that a crash has cut short, are passed over. */
export function readRefusals(): LoggedRefusal[] {
  const file = logFile(LOG_NAME)
  const lines = [`${file}.1`, file].flatMap((part) => readText(part)?.split("\n") ?? [])
  return lines.flatMap((line) => {
    const [time = ""] = line.split(" ", 1)
    const { version, ...entry } = parseRecord(line.slice(time.length)) ?? {}
    return version === VERSION ? [{ time, ...entry } as LoggedRefusal] : []
  })
}

/** Any argument, query or part of a URL may be a secret, so this keeps what is known not to be. */
function safeTarget(action: string, resource: string): string | undefined {
  if (action === "shell" || action === "bash") return /^[a-z][a-z\d.+-]{0,19}(?=\s|$)/.exec(resource)?.[0]
  if (action === "webfetch") return URL.canParse(resource) ? new URL(resource).host : undefined
  const isNamed = ["read", "edit", "skill", "subagent", "task"].includes(action) && !resource.startsWith("mcp:")
  return isNamed ? resource : undefined
}

function clipped(text: string): string {
  return text.length > MAX_FIELD_LENGTH ? `${text.slice(0, MAX_FIELD_LENGTH)}...` : text
}
