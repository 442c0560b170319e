export {
  type Agent,
  type Catalog,
  type Command as CatalogCommand,
  emptyCatalog,
  type Instruction,
  type McpServer,
  type Named,
  type Skill,
  type SkillTree,
} from "./catalog/catalog.ts"
export { deliver } from "./catalog/deliver.ts"
export { globMatcher } from "./catalog/globs.ts"
export { applyPrecedence, inspectCatalog } from "./catalog/inspect.ts"
export { configFiles, configFolders, ownDefinitions, ownSkillFolders, readConfig } from "./catalog/own-definitions.ts"
export { isBuiltInAgent } from "./catalog/precedence.ts"
export { type Command, defineCommand, subcommands } from "./cli/command.ts"
export { runProgram, unknownName } from "./cli/run.ts"
export { formatTable, printable } from "./cli/table.ts"
export { closest } from "./closest.ts"
export { readAgent } from "./documents/agent.ts"
export { readCommand } from "./documents/command.ts"
export { type Definition, Fields } from "./documents/fields.ts"
export { splitList } from "./documents/front-matter.ts"
export { readInstruction } from "./documents/instruction.ts"
export { findAgent, linkAgents } from "./documents/link-agents.ts"
export { loadDefinition } from "./documents/load.ts"
export { readSkill } from "./documents/skill.ts"
export { mcpAction } from "./documents/tool-names.ts"
export { isFolder, referencedFile, resolveWithin, type Walk, walk } from "./documents/walk.ts"
export { editText } from "./edit-text.ts"
export { hasCode, messageOf, UsageError, UserError } from "./errors.ts"
export { exclusively } from "./exclusively.ts"
export { type Environment, isInside, projectFolders, projectRoot, type UserFolders, userFolders } from "./folders.ts"
export { contain, definePlugin, isTurnedOff, offSwitch, type PluginModule } from "./host/define-plugin.ts"
export * from "./host/host.ts"
export { importedAgent } from "./host/registry.ts"
export { touchedFiles } from "./host/tool-paths.ts"
export type { InspectedItem, Inspection } from "./inspection.ts"
export { editJsonc, parseJsonc, readJsonc } from "./jsonc.ts"
export { appendLog, logFile } from "./log.ts"
export { mountPlugin } from "./mount/mount.ts"
export { decide, type Effect, type Rule, rulesFromConfig, stricter } from "./permissions/rules.ts"
export { matchesWildcard } from "./permissions/wildcard.ts"
export { enforcePolicies } from "./policy/enforce.ts"
export {
  type Access,
  type Denial,
  isBlanket,
  type Judge,
  type Policies,
  type Policy,
  type PolicyRule,
  type Refused,
} from "./policy/policy.ts"
export { withOpenProject } from "./policy/serve.ts"
export { FileError, formatProblem, type Problem, problemFrom } from "./problem.ts"
export { isRunning, killTree } from "./processes.ts"
export { RecentMap } from "./recent-map.ts"
export { isRecord, parseRecord } from "./records.ts"
export { removeIfEmpty } from "./remove-if-empty.ts"
export { sha256 } from "./sha256.ts"
export { shortHash } from "./short-hash.ts"
export { readText, writeAtomically } from "./text-file.ts"
