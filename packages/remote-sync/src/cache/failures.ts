import { join } from "node:path"
import { type Problem, shortHash } from "@opencode-kit/core"
import { cacheFolder, readRecord, remove, replaceFile } from "./folders.ts"

function fileOf(configFile: string): string {
  return join(cacheFolder("failures"), shortHash(configFile))
}

/** How a config's plugins failed when OpenCode last ran them. */
export function readFailures(configFile: string): Problem[] {
  return readRecord<Problem[]>(fileOf(configFile)) ?? []
}

export function writeFailures(configFile: string, failures: Problem[]): void {
  if (failures.length === 0) remove(fileOf(configFile))
  else replaceFile(fileOf(configFile), JSON.stringify(failures))
}
