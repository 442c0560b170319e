import { hasCode } from "./errors.ts"

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    // It belongs to another user.
    return hasCode(error, "EPERM")
  }
}
