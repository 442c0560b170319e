import { existsSync } from "node:fs"
import { delimiter, resolve } from "node:path"
import { defineCommand, userFolders } from "@opencode-kit/core"
import { carryOut, planInstall, planRemoval } from "../install/changes.ts"
import { type Component, components, type KitFile } from "../install/components.ts"
import { select, selectionOptions } from "../install/selection.ts"

const NAMES = components.map(({ name }) => name).join(", ")

export const install = defineCommand({
  summary: `Copy plugins into a project or OpenCode's global folder. With no name, pick from a list.\nNames: ${NAMES}.`,
  positionals: ["[plugin...]"],
  options: selectionOptions,
  examples: ["opencode-kit install copilot-adapter", "opencode-kit install --all --global"],
  async run(options, names) {
    const selection = await select("install", names, options)
    if (!selection) return 1
    const files = selection.chosen.flatMap((component) => component.files(selection.configFolder))
    const changes = files.map((file) => planInstall(file, options.force === true))
    const code = carryOut(changes, options["dry-run"] === true)
    const { bin } = userFolders()
    const isOnPath = process.env.PATH?.split(delimiter).some((folder) => resolve(folder) === bin)
    if (files.some(({ isCommand }) => isCommand) && !isOnPath)
      console.error(`${bin} is not on PATH. Add it to use the commands there.`)
    if (
      !options["dry-run"] &&
      changes.some(({ file, action }) => !file.isCommand && action !== "none" && action !== "refuse")
    ) {
      console.error('Restart OpenCode to load the change. "opencode-kit doctor" shows what it loads.')
    }
    return code
  },
})

export const uninstall = defineCommand({
  summary: `Remove what install put in place. With no name, pick from a list.\nNames: ${NAMES}.`,
  positionals: ["[plugin...]"],
  options: selectionOptions,
  examples: ["opencode-kit uninstall tailshare", "opencode-kit uninstall --all --global --dry-run"],
  async run(options, names) {
    const selection = await select("uninstall", names, options)
    if (!selection) return 1
    const files = selection.chosen.flatMap((component) => removableFiles(component, selection.configFolder))
    return carryOut(
      files.map((file) => planRemoval(file, options.force === true)),
      options["dry-run"] === true,
    )
  },
})

/** A plugin's command stays while the plugin is still installed for every project. */
function removableFiles(component: Component, configFolder: string): KitFile[] {
  const { opencode } = userFolders()
  const isGlobal =
    configFolder !== opencode && component.files(opencode).some((file) => !file.isCommand && existsSync(file.path))
  return component.files(configFolder).filter(({ isCommand }) => !(isCommand && isGlobal))
}
