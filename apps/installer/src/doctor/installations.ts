import { dirname, join } from "node:path"
import { configFiles, configFolders, isRecord, readConfig } from "@opencode-kit/core"
import type { Component } from "../install/components.ts"
import { type Standing, standingOf } from "../install/seal.ts"

export interface Installation {
  path: string
  /** `package`: named in the config at `path`. */
  standing: Standing | "package"
}

/** Every copy of a component that OpenCode finds from `directory`. */
export function findInstallations(component: Component, directory: string): Installation[] {
  const files = new Map(
    configFolders(directory)
      .flatMap((folder) => component.files(folder))
      .map((file) => [file.path, file]),
  )
  // OpenCode reads `plugin/` as well as `plugins/`.
  const singular = [...files.values()]
    .filter(({ path }) => path.endsWith(".js"))
    .map((file) => ({ ...file, path: join(dirname(dirname(file.path)), "plugin", `${component.name}.js`) }))
  const copies = [...files.values(), ...singular].map((file) => ({ path: file.path, standing: standingOf(file) }))
  const packages = configFiles(directory).filter((file) => namesPackage(readConfig(file), component.name))
  return [
    // Skill names such as "pdf" are common.
    ...copies.filter(
      ({ standing }) => standing !== "absent" && !(standing === "foreign" && component.name === "skills"),
    ),
    ...packages.map((path) => ({ path, standing: "package" as const })),
  ]
}

function namesPackage({ plugin, plugins }: Record<string, unknown>, name: string): boolean {
  const pattern = new RegExp(`(^|[/\\\\]|opencode-kit-)${name}(\\.js|/|[@-][^/]*)?$`)
  return [plugin, plugins]
    .flatMap((list) => (Array.isArray(list) ? list : []))
    .some((entry) => {
      return pattern.test(String(Array.isArray(entry) ? entry[0] : isRecord(entry) ? entry.package : entry))
    })
}
