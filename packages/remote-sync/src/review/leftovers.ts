import { existsSync } from "node:fs"
import { join } from "node:path"
import { configFiles, type Problem, readConfig, userFolders } from "@opencode-kit/core"
import { namesIn } from "../cache/folders.ts"

/** What opencode-remote-config has left. OpenCode takes its links for the user's own files, so they win over ours. */
export function leftoverNotes(directory: string): Problem[] {
  const { home } = userFolders()
  const global = join(home, ".config", "opencode")
  const note = (file: string, message: string, remedy: string): Problem => ({ severity: "note", file, message, remedy })
  const links = [
    join(global, "skill", "_plugins"),
    ...namesIn(join(global, "plugin"))
      .filter((name) => name.startsWith("_remote_"))
      .map((name) => join(global, "plugin", name)),
  ]
  const clones = join(home, ".cache", "opencode", "remote-config")
  const namesOldTool = (file: string): boolean => {
    const { plugin, plugins } = readConfig(file)
    return JSON.stringify([plugin, plugins]).includes("opencode-remote-config")
  }
  return [
    ...configFiles(directory)
      .filter(namesOldTool)
      .map((file) => note(file, "opencode-remote-config is still configured", "Remove it from the plugin list.")),
    ...links
      .filter((link, position) => position > 0 || existsSync(link))
      .map((link) => note(link, "opencode-remote-config left this, and every project still loads it", "Delete it.")),
    ...(existsSync(clones) ? [note(clones, "These are opencode-remote-config's clones", "Delete the folder.")] : []),
  ]
}
