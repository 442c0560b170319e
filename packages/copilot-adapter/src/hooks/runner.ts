import { type Host, importedAgent, messageOf } from "@opencode-kit/core"
import type { Active } from "../activate.ts"
import { type Execution, execute } from "./execute.ts"
import type { Form, Hook, HookEvent } from "./hook.ts"
import { type Occasion, payloadFor } from "./payload.ts"
import { inputFromArguments, toolAliases, toolName } from "./tool-forms.ts"
import { readVerdict, type Verdict } from "./verdict.ts"

export interface Runner {
  /** Whether any hook listens for one of these events, before anything is looked up for them. */
  listens(...events: HookEvent[]): boolean
  /** Runs the matching hooks in order. Each sees the arguments as the one before left them. */
  run(event: HookEvent, occasion: Occasion, only?: (hook: Hook) => boolean): Promise<Verdict[]>
}

export function createRunner(host: Host, current: () => Active, refresh: () => Active): Runner {
  function isOwnAgent({ agent, file }: Hook, atWork: string | undefined): boolean {
    // The user's agent of the same name has nothing to do with this file.
    return agent === undefined || (atWork !== undefined && importedAgent(host, atWork)?.file === file)
  }

  return {
    listens: (...events) => current().hooks.some((hook) => events.includes(hook.event)),
    async run(event, occasion, only = () => true) {
      const applies = (hook: Hook): boolean =>
        hook.event === event && only(hook) && isOwnAgent(hook, occasion.agent) && matches(hook, occasion)
      if (!current().hooks.some(applies)) return []
      const verdicts: Verdict[] = []
      // The agent may just have edited a script, which ends the trust in it.
      for (const hook of refresh().hooks.filter(applies)) {
        const payload = payloadFor(hook, formFor(hook, occasion), occasion, host.directory)
        const crash = (error: unknown): Execution => ({ status: "crashed", stdout: "", stderr: messageOf(error) })
        const verdict = readVerdict(hook, await execute(hook, payload).catch(crash))
        verdicts.push(verdict)
        if (verdict.warning) host.notify(verdict.warning)
        if (verdict.permission === "deny") break
        const { call } = occasion
        if (call && verdict.arguments && event === "preToolUse")
          call.replaceInput(inputFromArguments(call, verdict.arguments, host.directory))
      }
      return verdicts
    },
  }
}

export function contextOf(verdicts: Verdict[]): string | undefined {
  return verdicts.flatMap(({ context }) => context ?? []).join("\n\n") || undefined
}

const patterns = new WeakMap<Hook, RegExp>()

function fits(hook: Hook, name: string): boolean {
  const pattern = patterns.get(hook) ?? new RegExp(`^(?:${hook.matcher})$`)
  patterns.set(hook, pattern)
  return pattern.test(name)
}

function matches(hook: Hook, { call, subject }: Occasion): boolean {
  if (hook.matcher === undefined) return true
  return call ? toolAliases(call.tool).some((name) => fits(hook, name)) : subject === undefined || fits(hook, subject)
}

/** A matcher that knows only VS Code's name for a tool shows that the script does too. */
function formFor(hook: Hook, { call }: Occasion): Form {
  if (hook.form !== "claude" || !hook.matcher || !call) return hook.form
  return !fits(hook, toolName(call.tool, "claude")) && fits(hook, toolName(call.tool, "vscode")) ? "vscode" : "claude"
}
