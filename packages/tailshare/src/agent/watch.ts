import { messageOf } from "@opencode-kit/core"
import { createResolver, type Resolve } from "../links/resolve.ts"
import { type Machine, NO_MAGIC_DNS, readMachine } from "../tailscale/machine.ts"
import { Unavailable, Unresponsive } from "../tailscale/run.ts"
import { privateMappings, readTailnet } from "../tailscale/serve-config.ts"
import { checkCommand } from "./shell-command.ts"

const FRESH_MS = 30_000
const PATIENCE_TICKS = 12
const TICK_MS = 25

/** What the plugin knows of Tailscale. Nothing here rejects. */
export class Watch {
  /** Undefined while Tailscale does not work. */
  machine: Machine | undefined
  /** Whether the agent's shell can run `tailshare`. Looked into only once Tailscale works. */
  hasCommand = false

  readonly #log: (message: string) => void
  #probe: Promise<void> | undefined
  #probedAt = Number.NEGATIVE_INFINITY
  #commandCheck: Promise<void> | undefined
  #lastFailure: unknown

  constructor(log: (message: string) => void) {
    this.#log = log
  }

  /** Renews old knowledge, but waits only a moment, and not at all for a Tailscale that hung the last time. */
  async refresh(): Promise<void> {
    if (Date.now() - this.#probedAt > FRESH_MS) {
      this.#probedAt = Date.now()
      const probe = this.#learn(readMachine())
      this.#probe = this.#lastFailure instanceof Unresponsive ? undefined : briefly(probe)
    }
    await this.#probe
  }

  /** Asks Tailscale anew, so that a share made a moment ago is seen. Undefined if Tailscale does not work. */
  async resolver(): Promise<Resolve | undefined> {
    if (this.#lastFailure instanceof Unresponsive) return void this.refresh()
    const tailnet = readTailnet()
    await this.#learn(tailnet.then(({ machine }) => machine))
    return tailnet.then(
      (known) => (known.machine.hasMagicDns ? createResolver(privateMappings(known)) : undefined),
      () => undefined,
    )
  }

  async #learn(reading: Promise<Machine>): Promise<void> {
    try {
      const machine = await reading
      if (!machine.hasMagicDns) throw new Unavailable(NO_MAGIC_DNS)
      this.machine = machine
      this.#lastFailure = undefined
    } catch (error) {
      if (messageOf(error) !== messageOf(this.#lastFailure)) this.#log(messageOf(error))
      this.machine = undefined
      this.#lastFailure = error
      return
    }
    this.#commandCheck ??= checkCommand().then(
      () => {
        this.hasCommand = true
      },
      (error) => this.#log(`The command cannot run in the agent's shell, so no hint is given: ${messageOf(error)}`),
    )
    await this.#commandCheck
  }
}

/** Counts ticks and not time: a starting host blocks its event loop for seconds, and would miss a prompt answer. */
function briefly(work: Promise<void>): Promise<void> {
  let timer: NodeJS.Timeout | undefined
  const patience = new Promise<void>((resolve) => {
    let ticks = 0
    timer = setInterval(() => ++ticks >= PATIENCE_TICKS && resolve(), TICK_MS)
  })
  return Promise.race([work, patience]).finally(() => clearInterval(timer))
}
