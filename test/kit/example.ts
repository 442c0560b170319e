import { cpSync } from "node:fs"
import { join } from "node:path"
import { gitServer } from "../remote/git-server.ts"
import { gitProject, repository } from "../support/sandbox.ts"

export const PLUGINS = ["copilot-adapter", "remote-sync", "hierarchy-guard", "tailshare"]

/** A copy of examples/project, and examples/team on a Git server. */
export async function example() {
  const server = await gitServer()
  const team = server.repository("team", {})
  cpSync(join(repository, "examples/team"), team.dir, { recursive: true })
  team.commit()
  const dir = gitProject()
  cpSync(join(repository, "examples/project"), dir, { recursive: true })
  return { dir, team }
}
