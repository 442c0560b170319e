import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import { userFolders } from "@opencode-kit/core"

export const CONFIG_NAME = "remote-config.json"

export interface ConfigPlace {
  file: string
  /** The folder that relative paths in it start from. */
  base: string
}

/** The nearest project config, else the global one. */
export function findConfig(directory: string): ConfigPlace | undefined {
  for (let folder = directory; ; folder = dirname(folder)) {
    const file = configIn(join(folder, ".opencode"))
    if (file) return { file, base: folder }
    if (folder === dirname(folder) || existsSync(join(folder, ".git"))) return findGlobalConfig(directory)
  }
}

export function findGlobalConfig(directory: string): ConfigPlace | undefined {
  const { home, opencode, config } = userFolders()
  // The last is where opencode-remote-config looks, whatever the environment says.
  const folders = new Set([opencode, join(dirname(config), "opencode"), join(home, ".config", "opencode")])
  const file = Array.from(folders, configIn).find(Boolean)
  return file ? { file, base: directory } : undefined
}

function configIn(folder: string): string | undefined {
  return [CONFIG_NAME, `${CONFIG_NAME}c`].map((name) => join(folder, name)).find((file) => existsSync(file))
}
