import { execFileSync, spawnSync } from "node:child_process"
import { join } from "node:path"
import { atEnd, temporaryFolder, until } from "./sandbox.ts"

export const hasTmux = Bun.which("tmux") !== null

/** Runs a program on a real terminal, in a tmux server of its own. The screen stays after the program ends. */
export function terminal(command, { cwd, env }) {
  const socket = ["-u", "-f", "/dev/null", "-S", join(temporaryFolder(), "tmux")]
  const tmux = (...args) =>
    execFileSync("tmux", [...socket, ...args], { env: { ...env, LANG: "C.UTF-8" }, encoding: "utf8" })
  tmux(
    "new-session",
    "-d",
    "-x",
    "160",
    "-y",
    "50",
    "-c",
    cwd,
    "sh",
    "-c",
    '"$@"; echo "exit $?"; read _',
    "sh",
    ...command,
  )
  const stop = () => spawnSync("tmux", [...socket, "kill-server"])
  atEnd(stop)
  const screen = () => tmux("capture-pane", "-p")
  return {
    screen,
    stop,
    type: (text) => tmux("send-keys", "-l", text),
    press: (...keys) => tmux("send-keys", ...keys),
    /** Resolves to the first screen that matches. */
    shows: (pattern) =>
      until(() => [screen()].find((text) => pattern.test(text)), 60_000).catch(() => {
        throw new Error(`The screen never showed ${pattern}:\n${screen()}`)
      }),
  }
}
