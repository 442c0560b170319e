import { spawnSync } from "node:child_process"

/** One line of the report. `atMost` or `atLeast` is the goal; `detail` gives the raw figures behind a ratio. */
export interface Figure {
  name: string
  value: number
  unit: string
  atMost?: number
  atLeast?: number
  detail?: string
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

/** Medians of what each contender returns. They take turns, after one warm-up, so that load hits them alike. */
export async function interleaved<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => number | Promise<number>>,
) {
  const samples = Object.keys(contenders).map((name) => [name, []]) as [Name, number[]][]
  for (let round = 0; round <= rounds; round++) {
    for (const [name, values] of round % 2 ? samples.toReversed() : samples) values.push(await contenders[name]())
  }
  return Object.fromEntries(samples.map(([name, values]) => [name, median(values.slice(1))])) as Record<Name, number>
}

export async function elapsed(work: () => unknown) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Runs a process to its end, which must be `status`. */
export function runProcess(command: string, args: string[], { status = 0, ...options }: any = {}) {
  const start = performance.now()
  const result = spawnSync(command, args, { encoding: "utf8", maxBuffer: 1 << 28, ...options })
  if (result.status !== status)
    throw new Error(`${command} ${args.join(" ")} exited ${result.status}: ${result.stderr}`)
  return { ms: performance.now() - start, stdout: result.stdout }
}

export const ms = (value: number) => `${value.toFixed(1)} ms`

/** What built plugins cost a fresh process that plays host `generation`. */
export function loadPlugins(generation: number, files: string[], options) {
  const args = [`${import.meta.dir}/load-plugins.js`, String(generation), ...files]
  return JSON.parse(runProcess(process.execPath, args, options).stdout)
}
