import { formatProblem, type Host, messageOf, mountPlugin, type Problem } from "@opencode-kit/core"
import { writeFailures } from "./cache/failures.ts"
import type { RemotePlugin } from "./load.ts"

/** Starts each plugin in turn. What goes wrong is kept for `doctor`, which runs no code. */
export async function runPlugins(host: Host, plugins: RemotePlugin[], configFile: string): Promise<void> {
  const failures = new Map<string, Problem>()
  const save = (): void => {
    try {
      writeFailures(configFile, [...failures.values()])
    } catch (error) {
      host.log(`The cache cannot be written: ${messageOf(error)}`)
    }
  }
  save()
  for (const { name, file, root } of plugins) {
    await mountPlugin(host, { file, root }, (cause) => {
      if (failures.has(file)) return
      const remedy = 'Tell its author, or exclude it in the entry\'s "plugins".'
      const problem: Problem = { severity: "error", file, message: `The plugin "${name}" ${cause}`, remedy }
      failures.set(file, problem)
      host.notify(formatProblem(problem))
      save()
    })
  }
}
