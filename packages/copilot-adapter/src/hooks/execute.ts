import { readFileSync, statSync } from "node:fs"
import { resolve } from "node:path"
import { killTree, messageOf } from "@opencode-kit/core"
import type { CommandAction, Hook, HttpAction } from "./hook.ts"

export interface Execution {
  /** `skipped`: a timeout or an unreachable URL, after which Copilot carries on. */
  status: number | "crashed" | "skipped"
  stdout: string
  stderr: string
}

const MAX_OUTPUT_LENGTH = 1024 * 1024
// A script may leave a background process that holds its output open.
const DRAIN_MS = 200

/** The payload goes on stdin or in a request body, never on a command line. */
export function execute({ action, folder, timeoutMs }: Hook, payload: string): Promise<Execution> {
  if (action.type === "command") return runCommand(action, folder, payload, timeoutMs)
  if (action.type === "http") return post(action, payload, timeoutMs)
  return Promise.resolve({ status: 0, stdout: JSON.stringify({ additionalContext: action.text }), stderr: "" })
}

function runCommand(
  { command, cwd, env }: CommandAction,
  folder: string,
  payload: string,
  timeoutMs: number,
): Promise<Execution> {
  const inherited = { ...process.env, CLAUDE_PROJECT_DIR: folder, workspaceFolder: folder }
  const own = Object.entries(env).map(([name, value]) => [name, expand(value, inherited)])
  const output = { stdout: "", stderr: "" }
  return new Promise((done) => {
    const [program = "", ...args] = typeof command === "string" ? shellCommand(command, cwd) : command
    const child = process.getBuiltinModule("node:child_process").spawn(program, args, {
      cwd,
      env: { ...inherited, ...Object.fromEntries(own) },
      // Its own process group, so that a timeout ends its children too.
      detached: process.platform !== "win32",
      windowsHide: true,
    })
    const finish = (status: Execution["status"], stderr = output.stderr): void => {
      clearTimeout(timer)
      done({ status, stdout: output.stdout, stderr })
    }
    const timer = setTimeout(() => {
      finish("skipped", `it timed out after ${timeoutMs / 1000} s`)
      if (child.pid !== undefined) killTree(child.pid)
    }, timeoutMs)
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        if (output[stream].length < MAX_OUTPUT_LENGTH) output[stream] += text
      })
    }
    // A script need not read its input.
    child.stdin.on("error", () => undefined).end(payload)
    child.on("error", (error) => finish("crashed", `it could not start in ${cwd}: ${error.message}`))
    child.on("exit", (code) => {
      clearTimeout(timer)
      setTimeout(() => finish(code ?? "crashed"), DRAIN_MS).unref()
    })
    child.on("close", (code) => finish(code ?? "crashed"))
  })
}

function shellCommand(command: string, cwd: string): string[] {
  if (process.platform === "win32") return ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command", command]
  return ["bash", "-c", interpreterFor(command, cwd) + command]
}

/** Scripts that were committed from Windows lack the executable bit. */
function interpreterFor(command: string, cwd: string): string {
  const script = /^\s*([\w.-]*\/[\w./-]+)(\s|$)/.exec(command)?.[1]
  if (!script) return ""
  const stats = statSync(resolve(cwd, script), { throwIfNoEntry: false })
  if (!stats?.isFile() || stats.mode & 0o111) return ""
  return `${/^#!(.+)/.exec(readFileSync(resolve(cwd, script), "utf8"))?.[1] ?? "bash"} `
}

async function post({ url, headers, allowedEnvVars }: HttpAction, body: string, timeoutMs: number): Promise<Execution> {
  const variables = Object.fromEntries(allowedEnvVars.map((name) => [name, process.env[name]]))
  const filled = Object.entries(headers).map(([name, value]) => [name, expand(value, variables)])
  try {
    const response = await fetch(url, {
      method: "POST",
      body,
      headers: { "content-type": "application/json", ...Object.fromEntries(filled) },
      redirect: "error",
      signal: AbortSignal.timeout(timeoutMs),
    })
    if (!response.ok) return { status: "skipped", stdout: "", stderr: `it answered ${response.status}` }
    let stdout = ""
    for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      stdout += text
      if (stdout.length > MAX_OUTPUT_LENGTH) break
    }
    return { status: 0, stdout, stderr: "" }
  } catch (error) {
    // The message could repeat the URL or a header.
    return {
      status: "skipped",
      stdout: "",
      stderr: `the request failed: ${error instanceof Error ? error.name : messageOf(error)}`,
    }
  }
}

function expand(text: string, variables: Record<string, string | undefined>): string {
  return text.replace(
    /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}|\$([A-Za-z_]\w*)/g,
    (_, braced?: string, fallback?: string, bare?: string) => {
      return variables[braced ?? bare ?? ""] || (fallback ?? "")
    },
  )
}
