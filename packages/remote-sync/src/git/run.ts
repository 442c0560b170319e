import type { ChildProcess } from "node:child_process"
import { join } from "node:path"
import { type Environment, hasCode, printable, UserError } from "@opencode-kit/core"
import { withoutCredentials } from "../config/address.ts"

export const REMOTE = "kit-source"
export const TOO_MANY_OBJECTS = "The remote has too many objects"

export interface Remote {
  location: string
  /** The longest that it may stay silent. */
  timeoutMs: number
  onProgress?(line: string): void
  /** Gives up with TOO_MANY_OBJECTS when a server that can filter announces more. */
  maxObjects?: number
}

export interface GitCall {
  /** Without it, the call cannot reach the network. */
  remote?: Remote
  input?: string
  successCodes?: number[]
}

const MAX_RUN_MS = 15 * 60_000
const PROGRESS = /^(remote: )?(\w+ objects|Resolving deltas|Total \d|Checking connectivity)/
// Set inside a Git hook, these would point Git at the user's own repository.
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|NAMESPACE|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH|.*OBJECT_DIRECTOR(Y|IES))$/

const running = new Set<ChildProcess>()

/** Runs Git on a bare repository, with the user's own authentication but no prompt. Rejects with Git's message. */
export function git(
  repository: string,
  args: string[],
  { remote, input, successCodes }: GitCall = {},
): Promise<Buffer> {
  const settings = [`core.hooksPath=${join(repository, "hooks")}`, ...(remote ? remoteSettings(remote) : [])]
  const child = process
    .getBuiltinModule("node:child_process")
    .spawn("git", [`--git-dir=${repository}`, ...settings.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: repository,
      env: environment(),
      // With a session of its own, SSH has no terminal to ask on, and one signal ends all of Git's helpers.
      detached: process.platform !== "win32",
      windowsHide: true,
    })
  running.add(child)
  return new Promise((resolve, reject) => {
    const output: Buffer[] = []
    let messages = ""
    let canFilter = true
    const settle = (failure?: string): void => {
      for (const timer of [silence, deadline]) clearTimeout(timer)
      running.delete(child)
      if (failure === undefined) resolve(Buffer.concat(output))
      else reject(new UserError(failure))
    }
    const giveUp = (failure: string): void => {
      stop(child)
      settle(failure)
    }
    const stopAfter = (ms: number, failure: string): NodeJS.Timeout => setTimeout(giveUp, ms, failure)
    const deadline = stopAfter(MAX_RUN_MS, `Git did not finish in ${MAX_RUN_MS / 60_000} minutes`)
    const silence = remote && stopAfter(remote.timeoutMs, `The remote gave no answer for ${remote.timeoutMs / 1000} s`)

    child.stdout.on("data", (chunk: Buffer) => output.push(chunk))
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      silence?.refresh()
      canFilter &&= !(messages + text).includes("filtering not recognized")
      messages = (messages + text).slice(-8000)
      const objects = Number(/objects: +\d+% \(\d+\/(\d+)\)/.exec(text)?.[1])
      if (canFilter && remote?.maxObjects && objects > remote.maxObjects) giveUp(TOO_MANY_OBJECTS)
      const progress = text.split(/[\r\n]/).findLast((line) => line.startsWith("Receiving objects"))
      if (progress) remote?.onProgress?.(printable(progress))
    })
    // Git's exit code tells why it stopped reading.
    child.stdin.on("error", () => undefined).end(input)
    child.on("error", (error) => settle(hasCode(error, "ENOENT") ? "Git is not on the PATH" : error.message))
    child.on("close", (code) => {
      const isSuccess = code !== null && (successCodes ?? [0]).includes(code)
      settle(isSuccess ? undefined : explain(messages) || `Git ended with ${code ?? "a signal"}`)
    })
  })
}

/** Ctrl-C does not reach processes in other sessions. */
export function stopGit(): void {
  for (const child of running) stop(child)
}

function stop(child: ChildProcess): void {
  try {
    if (process.platform === "win32" || !child.pid) child.kill()
    else process.kill(-child.pid, "SIGKILL")
  } catch (error) {
    if (!hasCode(error, "ESRCH", "EPERM")) throw error
  }
}

/** The URL is a setting of this one call: never an argument, and never in a file. */
function remoteSettings({ location, timeoutMs }: Remote): string[] {
  return [
    `remote.${REMOTE}.url=${location}`,
    "protocol.ext.allow=never",
    // Ends a Git that outlives the process that would have stopped it.
    "http.lowSpeedLimit=1",
    `http.lowSpeedTime=${Math.ceil(timeoutMs / 500)}`,
    "fetch.unpackLimit=1",
    "fetch.negotiationAlgorithm=noop",
    "fetch.writeCommitGraph=false",
    "core.fsync=none",
  ]
}

function environment(): Environment {
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name))
  return {
    ...Object.fromEntries(inherited),
    BUN_BE_BUN: undefined,
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "never",
    SSH_ASKPASS: undefined,
    SSH_ASKPASS_REQUIRE: "never",
    // Some failures are told apart by their text.
    LANGUAGE: "en",
  }
}

function explain(messages: string): string {
  const lines = messages.split(/[\r\n]+/).filter((line) => line.trim() && !PROGRESS.test(line))
  return printable(withoutCredentials(lines.map((line) => line.trim()).join(" "))).slice(0, 600)
}
