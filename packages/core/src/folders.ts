import { existsSync } from "node:fs"
import { dirname, isAbsolute, join, relative, sep } from "node:path"

export type Environment = Record<string, string | undefined>

export interface UserFolders {
  home: string
  /** OpenCode's global config folder. */
  opencode: string
  cache: string
  state: string
  config: string
  bin: string
}

export function userFolders(env: Environment = process.env): UserFolders {
  const home = env.HOME || process.getBuiltinModule("node:os").homedir()
  const configHome = env.XDG_CONFIG_HOME || join(home, ".config")
  return {
    home,
    opencode: env.OPENCODE_CONFIG_DIR || join(configHome, "opencode"),
    cache: join(env.XDG_CACHE_HOME || join(home, ".cache"), "opencode-kit"),
    state: join(env.XDG_STATE_HOME || join(home, ".local", "state"), "opencode-kit"),
    config: join(configHome, "opencode-kit"),
    bin: join(home, ".local", "bin"),
  }
}

/** `directory` and its parents up to the Git root, nearest first. Outside a repository, `directory` alone. */
export function projectFolders(directory: string): string[] {
  const folders: string[] = []
  for (let folder = directory; ; folder = dirname(folder)) {
    folders.push(folder)
    if (existsSync(join(folder, ".git"))) return folders
    if (folder === dirname(folder)) return [directory]
  }
}

/** The Git root above `directory`, or `directory` itself outside a repository. */
export function projectRoot(directory: string): string {
  return projectFolders(directory).at(-1) ?? directory
}

/** Compares names only: resolve symlinks first where they matter. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path)
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route)
}
