export { collectSnapshots } from "./cache/collect.ts"
export { loadSnapshot } from "./cache/snapshot.ts"
export {
  type Address,
  isSameOrigin,
  labelOf,
  type Origin,
  originOf,
  parseAddress,
  shortName,
} from "./config/address.ts"
export { editConfig, withEntry, withoutEntry } from "./config/edit.ts"
export { CONFIG_NAME, type ConfigPlace, findConfig, findGlobalConfig } from "./config/find.ts"
export { lockFile, type Pin, writeLock } from "./config/lock.ts"
export type { Source } from "./config/read.ts"
export { type Entry, KINDS } from "./config/schema.ts"
export { type Selection, select } from "./content/select.ts"
export { stopGit } from "./git/run.ts"
export { inspect } from "./inspect.ts"
export { configProblems, loadProject, sourceProblem } from "./load.ts"
export { isFixed, openProject, type Project, recordUses, type SourceState, snapshotInUse } from "./project.ts"
export { type Change, changesBetween } from "./review/changes.ts"
export { patchOf } from "./review/patch.ts"
export {
  type Connection,
  fetchLatest,
  inParallel,
  latestCommit,
  type Outcome,
  outcomeOf,
  refresh,
  settle,
} from "./sync.ts"
