import { printable } from "@opencode-kit/core"
import { type Address, type Connection, inParallel, shortName, stopGit } from "@opencode-kit/remote-sync/kit"

const QUIET_MS = 2000
const CLEAR_LINE = "\r\x1b[K"

/** Works on all addresses at once. A terminal gets one changing line; a log gets a line now and then. */
export async function withProgress<Each extends Address, Result>(
  verb: string,
  addresses: Each[],
  timeoutMs: number,
  work: (address: Each, connection: Connection) => Promise<Result>,
): Promise<Result[]> {
  const { stderr } = process
  const isTerminal = stderr.isTTY && process.env.TERM !== "dumb"
  const waiting = new Map(addresses.map((address) => [address, ""]))
  function show(): void {
    const [address, detail] = [...waiting].find(([, text]) => text) ?? [...waiting][0] ?? []
    if (!address) return
    const count = `${addresses.length - waiting.size} of ${addresses.length} done`
    const line = printable(`${verb}: ${count}; ${shortName(address)} ${detail}`).trimEnd()
    stderr.write(isTerminal ? CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1) : `${line}\n`)
  }
  function interrupt(signal: NodeJS.Signals): void {
    stopGit()
    process.kill(process.pid, signal)
  }

  const timer = setInterval(show, isTerminal ? 100 : QUIET_MS)
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt)
  try {
    return await inParallel(addresses, async (address) => {
      const onProgress = (line: string): void => void (waiting.has(address) && waiting.set(address, line))
      const result = await work(address, { timeoutMs, onProgress })
      waiting.delete(address)
      return result
    })
  } finally {
    clearInterval(timer)
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt)
    if (isTerminal) stderr.write(CLEAR_LINE)
  }
}
