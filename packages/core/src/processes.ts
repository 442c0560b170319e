import { hasCode } from "./errors.ts"

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    // It belongs to another user.
    return hasCode(error, "EPERM")
  }
}

/** Ends a process and its children. Except on Windows, it must have been started `detached`. */
export function killTree(pid: number): void {
  if (process.platform === "win32") {
    process
      .getBuiltinModule("node:child_process")
      .execFile("taskkill", ["/pid", String(pid), "/t", "/f"], () => undefined)
    return
  }
  try {
    process.kill(-pid, "SIGKILL")
  } catch {
    // It has just ended by itself.
  }
}
