import { basename, dirname, sep } from "node:path"
import {
  type Agent,
  type Catalog,
  type Definition,
  emptyCatalog,
  type Fields,
  isBuiltInAgent,
  isFolder,
  linkAgents,
  loadDefinition,
  readAgent,
  readCommand,
  readInstruction,
  readSkill,
  type Skill,
} from "@opencode-kit/core"
import type { Hook } from "./hooks/hook.ts"
import { readHookFile, readHooks } from "./hooks/read.ts"
import { linkPrompts } from "./link-prompts.ts"
import { loadMainInstructions } from "./main-instructions.ts"
import { readServerFile, readServers, type ServerDefinition } from "./mcp/read.ts"
import { findPlaces, type Place } from "./places.ts"
import { Scan } from "./scan.ts"

/** What one place would have run, or let run unasked. In a repository it all waits for trust. */
export interface Powers {
  place: Place
  hooks: Hook[]
  servers: ServerDefinition[]
  /** Those with `allowed-tools`. */
  skills: Skill[]
}

export interface Project {
  /** Without MCP servers, which depend on trust. */
  catalog: Catalog
  powers: Powers[]
  scan: Scan
}

export function loadProject(directory: string): Project {
  const scan = new Scan()
  const catalog = { ...emptyCatalog(), problems: scan.problems }
  const powers = findPlaces(directory, scan).map((place): Powers => ({ place, hooks: [], servers: [], skills: [] }))
  for (const ofPlace of powers) loadMarkdown(ofPlace, catalog, scan)
  for (const ofPlace of powers) loadJson(ofPlace, powers, scan)
  linkAgents(catalog.agents)
  linkPrompts(catalog, directory)
  return {
    catalog,
    powers: powers.filter(({ hooks, servers, skills }) => hooks.length + servers.length + skills.length > 0),
    scan,
  }
}

function loadMarkdown(powers: Powers, catalog: Catalog, scan: Scan): void {
  const { folder, root, locations, mainInstructions } = powers.place
  const seen = new Set<string>()
  function each(files: string[], nameOf: (file: string) => string, add: (fields: Fields) => unknown): void {
    for (const file of files) {
      const dialect: Definition["dialect"] = file.startsWith(`${folder}${sep}.claude${sep}`) ? "claude" : "copilot"
      if (!seen.has(file)) loadDefinition({ name: nameOf(file), file, dialect }, add, scan.problems)
      seen.add(file)
    }
  }
  const filesIn = (folders: string[], name: RegExp): string[] =>
    folders.flatMap((path) => scan.walk(path, name, root).files)

  if (mainInstructions) catalog.instructions.push(...loadMainInstructions(mainInstructions, root, scan))
  each(filesIn(locations.instructions, /\.instructions\.md$/i), stem, (fields) => {
    const instruction = readInstruction(fields)
    if (instruction) catalog.instructions.push({ ...instruction, base: root && folder })
  })
  each(filesIn(locations.prompts, /\.prompt\.md$/i), stem, (fields) => {
    const { name, file } = fields.definition
    // opencopilot's own modes
    if (/^(instruction|assistant)$/i.test(fields.text("mode") ?? ""))
      catalog.instructions.push({ name, file, body: fields.body })
    else catalog.commands.push(readCommand(fields, root ?? dirname(file)))
  })
  each(filesIn(locations.agents, /^(?!readme\.md$).*(?<!\.instructions|\.prompt)\.md$/i), agentName, (fields) => {
    const agent = readAgentWithPowers(fields, powers, scan)
    if (agent) catalog.agents.push(agent)
  })
  for (const tree of locations.skills) {
    const { files, skipped } = scan.walk(tree, /^skill\.md$/i, root)
    if (files.length > 0) catalog.skillTrees.push({ folder: tree, entries: [...files, ...skipped] })
    each(files, folderName, (fields) => {
      const skill = readSkill(fields)
      catalog.skills.push(skill)
      if (skill.allowedTools?.length) powers.skills.push(skill)
    })
  }
}

function readAgentWithPowers(fields: Fields, { place, hooks, servers }: Powers, scan: Scan): Agent | undefined {
  const [ownHooks, ownServers] = [fields.value("hooks"), fields.value("mcp-servers")]
  const agent = readAgent(fields)
  if (!agent) return undefined
  const origin = { file: agent.file, folder: place.folder, agent: agent.name }
  if (ownHooks) hooks.push(...readHooks(ownHooks, origin, scan))
  if (ownServers) servers.push(...readServers(ownServers, origin, scan))
  return agent
}

function loadJson(powers: Powers, all: Powers[], scan: Scan): void {
  const { folder, root, locations, settings, mcpFiles } = powers.place
  const hookFiles = locations.hooks.flatMap((path) =>
    /\.json$/i.test(path) && !isFolder(path) ? [path] : scan.walk(path, /\.json$/i, root).files,
  )
  let isDisabled = false
  for (const file of new Set([...hookFiles, ...settings])) {
    const content = scan.json(file, root)
    if (!content) continue
    const isSettings = settings.includes(file)
    if (content.disableAllHooks === true) isDisabled ||= isSettings
    else if (!isSettings || content.hooks) powers.hooks.push(...readHookFile(content, { file, folder }, scan))
    if (content.enabledPlugins && !file.includes(".claude")) {
      scan.report(
        "note",
        file,
        "Copilot plugins are not loaded",
        'Add their repositories with "opencode-kit remote add".',
      )
    }
  }
  // Personal settings come last and speak for all. A repository cannot turn off the user's own hooks.
  if (isDisabled) for (const affected of root ? [powers] : all) affected.hooks = []
  for (const file of mcpFiles) powers.servers.push(...readServerFile(scan.json(file, root), { file, folder }, scan))
}

function stem(file: string): string {
  return basename(file).replace(/(\.(agent|chatmode|prompt|instructions))?\.md$/i, "")
}

function agentName(file: string): string {
  return isBuiltInAgent(stem(file)) ? `${stem(file)}-copilot` : stem(file)
}

function folderName(file: string): string {
  return basename(dirname(file))
}
