import type { Rule } from "../permissions/rules.ts"
import type { Problem } from "../problem.ts"

/** Everything that one plugin brings to a project. Plain data: it survives JSON. In each list, the first of a name wins. */
export interface Catalog {
  agents: Agent[]
  commands: Command[]
  skills: Skill[]
  instructions: Instruction[]
  servers: McpServer[]
  /** Every folder that skills were searched in. */
  skillTrees: SkillTree[]
  problems: Problem[]
}

export interface Named {
  name: string
  /** An absolute path. */
  file: string
}

export interface Agent extends Named {
  /** The `name` in its front matter, by which other agents and prompt files may know it. */
  title?: string
  description: string
  prompt: string
  mode: "all" | "primary" | "subagent"
  /** Set on a copy of an agent that exists for one command. The session is left with the original. */
  variantOf?: string
  /** Kept out of the user's menus. */
  hidden?: boolean
  /** If set, the only agents that may delegate to it. */
  callers?: string[]
  /** Its `agents` list as written. `linkAgents` turns it into rules. */
  delegates?: string[]
  /** Model names as written, best first. */
  models: string[]
  /** Its `tools` list, as allow rules. If set, every other tool is denied. */
  tools?: Rule[]
  /** Its own permission rules. They narrow the user's and never widen them. */
  rules: Rule[]
  color?: string
  steps?: number
  temperature?: number
  topP?: number
  /** Passed to the model's provider. */
  options?: Record<string, unknown>
}

export interface Command extends Named {
  description?: string
  template: string
  /** `opencode`: `$ARGUMENTS`, `$1`, `@file`. `copilot`: `${input:…}`, links, `#file:`. `text`: nothing is expanded. */
  syntax: "opencode" | "copilot" | "text"
  /** File references may lead into this folder or the project, and nowhere else. */
  root: string
  /** Whether !`…` in an `opencode` template runs. Otherwise it stays text. */
  runsShell?: boolean
  agent?: string
  models: string[]
  subtask?: boolean
  /** As for an agent, for the turn that the command starts. */
  tools?: Rule[]
}

export interface Skill extends Named {
  description: string
  body: string
  /** Whether OpenCode, given the file, would find the same name and description. Unset it when renaming a skill. */
  isRegular: boolean
  /** False: the model is not offered it. */
  isForModel: boolean
  /** False: it is no slash command. */
  isForUser: boolean
  /** What it asks to do without approval while it is active. */
  allowedTools?: Rule[]
}

export interface SkillTree {
  folder: string
  /** Each SKILL.md below it, loaded or not, and each link that was not followed. 1.x would read them all. */
  entries: string[]
}

export interface Instruction extends Named {
  body: string
  description?: string
  /** Unset: always in the system prompt. Else listed there, and delivered when a file matches. Empty: only listed. */
  globs?: string[]
  /** The folder that its globs start from, if not the project's root. */
  base?: string
}

export interface McpServer extends Named {
  transport:
    | { type: "local"; command: string[]; cwd: string; environment: Record<string, string> }
    | { type: "remote"; url: string; headers: Record<string, string> }
  timeoutMs?: number
  /** If set, its only tools that may be used. */
  tools?: string[]
  /** If set, the only agents that may use it. */
  agents?: string[]
}

export function emptyCatalog(): Catalog {
  return { agents: [], commands: [], skills: [], instructions: [], servers: [], skillTrees: [], problems: [] }
}
