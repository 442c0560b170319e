// Where 1.x names a tool, an action or an argument differently from 2.x, whose names core uses.
const TOOLS = new Map([
  ["bash", "shell"],
  ["task", "subagent"],
  ["apply_patch", "patch"],
])

const V1_TOOLS = new Map(Array.from(TOOLS, ([v1, core]) => [core, v1]))

const ARGUMENTS = new Map<string, [v1: string, core: string]>([
  ["read", ["filePath", "path"]],
  ["edit", ["filePath", "path"]],
  ["write", ["filePath", "path"]],
  ["subagent", ["subagent_type", "agent"]],
  ["skill", ["name", "id"]],
])

export function nameFromV1(name: string): string {
  return TOOLS.get(name) ?? name
}

export function nameToV1(name: string): string {
  return V1_TOOLS.get(name) ?? name
}

export function inputFromV1(tool: string, args: Record<string, unknown>): Record<string, unknown> {
  const names = ARGUMENTS.get(tool)
  return names ? renamed(args, names[0], names[1]) : args
}

export function inputToV1(tool: string, input: Record<string, unknown>): Record<string, unknown> {
  const names = ARGUMENTS.get(tool)
  return names ? renamed(input, names[1], names[0]) : input
}

function renamed(record: Record<string, unknown>, from: string, to: string): Record<string, unknown> {
  const { [from]: value, ...rest } = record
  return { ...rest, [to]: value }
}

/** The `@path` mentions in a task's prompt, each of which the host attaches if it names a file. */
export const TASK_MENTION = /(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)/g
