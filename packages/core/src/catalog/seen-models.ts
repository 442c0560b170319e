import { join } from "node:path"
import { userFolders } from "../folders.ts"
import { readJsonc } from "../jsonc.ts"
import type { Problem } from "../problem.ts"
import { isRecord } from "../records.ts"
import { shortHash } from "../short-hash.ts"
import { readText, writeAtomically } from "../text-file.ts"
import type { Agent, Command } from "./catalog.ts"
import { type Model, resolveModel } from "./resolve-model.ts"

// Only a running OpenCode knows which models the user can run. It leaves the list here for `doctor`.
const fileFor = (directory: string): string => join(userFolders().cache, "models", `${shortHash(directory)}.json`)

export function saveSeenModels(directory: string, models: Model[]): void {
  const text = JSON.stringify({ version: 1, models })
  if (readText(fileFor(directory)) !== text) writeAtomically(fileFor(directory), text)
}

export function modelNotes(directory: string, items: (Agent | Command)[]): Problem[] {
  const stored = readJsonc(fileFor(directory))
  const seen = isRecord(stored) && stored.version === 1 ? (stored.models as Model[]) : undefined
  return items
    .filter(({ models }) => models.length > 0 && !(seen && resolveModel(models, seen)))
    .map(({ file, models }) => ({
      severity: "note",
      file,
      message: seen
        ? `No model that you can run matches ${models.join(" or ")}, so the session's model is used`
        : `Asks for the model ${models.join(" or ")}; if you cannot run that, the session's model is used`,
      remedy: '"opencode models" lists the models that you can run.',
    }))
}
