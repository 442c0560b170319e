// Usage: bun run test:oldest [test path...]. Fetches the oldest OpenCode releases that the manual claims, and runs the
// all-plugins tests in them.
import { spawnSync } from "node:child_process"
import { join } from "node:path"
import { temporaryFolder, write } from "./support/sandbox.ts"

const platform = `${process.platform}-${process.arch}`
const [v1, v2] = [`opencode-${platform}`, `@opencode/cli-${platform}`]
const folder = write(temporaryFolder(), { "package.json": { dependencies: { [v1]: "1.14.34", [v2]: "2.1.2" } } })
const binary = (name) => join(folder, "node_modules", name, "bin", "opencode")
const run = (args, options) => spawnSync(process.execPath, args, { stdio: "inherit", ...options }).status ?? 1

const paths = process.argv.length > 2 ? process.argv.slice(2) : ["./kit/together.test.ts"]
const env = { ...process.env, OPENCODE_V1_BIN: binary(v1), OPENCODE_V2_BIN: binary(v2) }
process.exit(
  run(["install", "--ignore-scripts"], { cwd: folder }) ||
    run(["test", "--timeout", "120000", ...paths], { cwd: import.meta.dir, env }),
)
