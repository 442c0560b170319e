// Builds the installer when npm installs this repository from a Git URL, on a machine that may have no Bun.
import { execSync } from "node:child_process"
import { readFileSync } from "node:fs"

// `bun install` runs this too, in a checkout whose scripts build when they need to.
if (!process.env.npm_config_user_agent?.startsWith("bun")) {
  const { packageManager } = JSON.parse(readFileSync("package.json", "utf8"))
  // npm reads a package's details from standard output.
  execSync(`npx -y -p ${packageManager} -c "bun run build"`, { stdio: ["ignore", 2, 2] })
}
