import { existsSync } from "node:fs"
import { delimiter, isAbsolute, join } from "node:path"
import { UserError } from "@opencode-kit/core"

const DEFAULT_TIMEOUT_SECONDS = 5
const APPLICATIONS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Applications/Tailscale.app/Contents/MacOS/Tailscale",
  win32: "C:\\Program Files\\Tailscale\\tailscale.exe",
}

/** Tailscale is missing, stopped, logged out or silent. */
export class Unavailable extends UserError {}
export class Unresponsive extends Unavailable {}

export interface Outcome {
  /** Null if the program was cut short. */
  status: number | null
  stdout: string
  stderr: string
}

/** Runs `tailscale` until it ends, runs out of time, or prints something that matches `giveUpAt`. */
export async function runTailscale(args: string[], giveUpAt?: RegExp): Promise<Outcome> {
  const { program, env, timeout } = invocation()
  const { spawn } = process.getBuiltinModule("node:child_process")
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"], windowsHide: true })
  const output = { stdout: "", stderr: "" }
  let timer: NodeJS.Timeout | undefined
  try {
    return await new Promise((resolve, reject) => {
      const end = (status: number | null): void => resolve({ status, ...output })
      timer = setTimeout(end, timeout, null)
      child.on("close", end).on("error", (error) => reject(cannotRun(error)))
      for (const stream of ["stdout", "stderr"] as const) {
        child[stream].setEncoding("utf8").on("data", (text: string) => {
          output[stream] += text
          if (giveUpAt?.test(output[stream])) end(null)
        })
      }
    })
  } finally {
    clearTimeout(timer)
    child.kill("SIGKILL")
    // A wrapper script's own child would keep the pipes, and so this process, open.
    child.stdout.destroy()
    child.stderr.destroy()
  }
}

export function runTailscaleSync(args: string[]): Outcome {
  const { program, env, timeout } = invocation()
  const { spawnSync } = process.getBuiltinModule("node:child_process")
  const result = spawnSync(program, args, { env, timeout, killSignal: "SIGKILL", encoding: "utf8", windowsHide: true })
  if (result.error && !result.signal) throw cannotRun(result.error)
  return result
}

/** What a reading command printed. */
export function outputOf(outcome: Outcome): string {
  if (outcome.status === null) throw new Unresponsive("Tailscale did not answer in time. Check `tailscale status`.")
  if (outcome.status !== 0) throw new Unavailable(`Tailscale cannot be reached: ${complaintOf(outcome)}`)
  return outcome.stdout
}

/** Tailscale's own words, on one line. */
export function complaintOf({ status, stdout, stderr }: Outcome): string {
  const lines = `${stdout}\n${stderr}`.split("\n").map((line) => line.trim())
  const words = lines.filter((line) => line && !line.startsWith("Warning: client version")).join(" ")
  return words || (status === null ? "it did not answer in time" : `it exited with ${status} and said nothing`)
}

function invocation(): { program: string; env: NodeJS.ProcessEnv; timeout: number } {
  const seconds = Number(process.env.TAILSHARE_TIMEOUT)
  return {
    program: process.env.TAILSHARE_TAILSCALE || findProgram(),
    // The macOS application opens its window unless it is told to act as the command.
    env: { ...process.env, TAILSCALE_BE_CLI: "1" },
    timeout: Math.ceil(1000 * (seconds > 0 ? Math.min(seconds, 3600) : DEFAULT_TIMEOUT_SECONDS)),
  }
}

function findProgram(): string {
  const name = process.platform === "win32" ? "tailscale.exe" : "tailscale"
  // A relative entry would run a project's file as soon as the project is opened.
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute)
  const candidates = [...folders.map((folder) => join(folder, name)), APPLICATIONS[process.platform]]
  const program = candidates.find((file) => file && existsSync(file))
  if (program) return program
  throw new Unavailable("Tailscale is not installed, or not on PATH. Get it at https://tailscale.com/download.")
}

function cannotRun(cause: Error): Unavailable {
  return new Unavailable(`Tailscale cannot be run: ${cause.message}`, { cause })
}
