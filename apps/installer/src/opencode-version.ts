/** The version of the `opencode` on PATH, or undefined if none answers. */
export function opencodeVersion(): Promise<string | undefined> {
  const { execFile } = process.getBuiltinModule("node:child_process")
  // npm installs a .cmd shim on Windows, which only a shell can start.
  const options = { timeout: 15_000, shell: process.platform === "win32" }
  return new Promise((resolve) => {
    execFile("opencode", ["--version"], options, (_error, stdout) => resolve(/\d+\.\d+\.\d+\S*/.exec(stdout)?.[0]))
  })
}
