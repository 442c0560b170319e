import { resolve } from "node:path"
import type { ToolCall } from "@opencode-kit/core"
import type { Form } from "./hook.ts"

type Spellings = Record<Form, string>
const spellings = (cli: string, claude: string, vscode: string): Spellings => ({ cli, claude, vscode })

const TOOLS = new Map([
  ["shell", spellings("bash", "Bash", "run_in_terminal")],
  ["read", spellings("view", "Read", "read_file")],
  ["write", spellings("create", "Write", "create_file")],
  ["edit", spellings("edit", "Edit", "replace_string_in_file")],
  ["patch", spellings("apply_patch", "Edit", "apply_patch")],
  ["glob", spellings("glob", "Glob", "file_search")],
  ["grep", spellings("grep", "Grep", "grep_search")],
  ["subagent", spellings("task", "Agent", "runSubagent")],
  ["webfetch", spellings("web_fetch", "WebFetch", "fetch_webpage")],
  ["websearch", spellings("web_search", "WebSearch", "websearch")],
  ["question", spellings("ask_user", "AskUserQuestion", "ask_questions")],
  ["todowrite", spellings("update_todo", "TodoWrite", "manage_todo_list")],
  ["skill", spellings("skill", "Skill", "skill")],
])

const FILE_ARGUMENTS = {
  path: spellings("path", "file_path", "filePath"),
  content: spellings("file_text", "content", "content"),
  oldString: spellings("old_str", "old_string", "oldString"),
  newString: spellings("new_str", "new_string", "newString"),
}

const ARGUMENTS = new Map<string, Record<string, Spellings>>([
  ["read", FILE_ARGUMENTS],
  ["write", FILE_ARGUMENTS],
  ["edit", FILE_ARGUMENTS],
  ["patch", { patchText: spellings("input", "input", "input") }],
  ["subagent", { agent: spellings("agent_type", "subagent_type", "agentName") }],
  ["skill", { id: spellings("skill", "skill", "skill") }],
])

export function toolName(tool: string, form: Form): string {
  return TOOLS.get(tool)?.[form] ?? tool
}

/** Every name that a matcher may know a tool by, so that a guard never misses for want of the right one. */
export function toolAliases(tool: string): string[] {
  const names = TOOLS.get(tool)
  if (names)
    return [
      tool,
      ...Object.values(names),
      ...(tool === "subagent" ? ["Task"] : []),
      ...(tool === "patch" ? ["edit", "create", "Write"] : []),
    ]
  // An MCP tool is `server_tool`, and either part may hold underscores.
  return [tool].concat(
    Array.from(tool.matchAll(/_/g), ({ index }) => [tool.slice(0, index), tool.slice(index + 1)]).flatMap(
      ([server, name]) => [
        `${server}-${name}`,
        `${server}/${name}`,
        `mcp__${server}__${name}`,
        `mcp_${server}_${name}`,
      ],
    ),
  )
}

/** A call's arguments as a script of that form reads them. Either PascalCase form gets the other's names too. */
export function toolArguments({ tool, input }: ToolCall, form: Form, directory: string): Record<string, unknown> {
  const renames = ARGUMENTS.get(tool) ?? {}
  const entries = Object.entries(input).flatMap(([key, value]): [string, unknown][] => {
    const names = Object.hasOwn(renames, key) ? renames[key] : undefined
    if (!names) return [[key, value]]
    const given = key === "path" && typeof value === "string" ? resolve(directory, value) : value
    return (form === "cli" ? [names.cli] : [names.claude, names.vscode]).map((name) => [name, given])
  })
  return Object.fromEntries(entries)
}

/** A script's changed arguments under OpenCode's names. Of two spellings of one, the changed one counts. */
export function inputFromArguments(
  call: ToolCall,
  changed: Record<string, unknown>,
  directory: string,
): Record<string, unknown> {
  // The host requires the description, which no script thinks of.
  const input = {
    ...(call.input.description === undefined ? {} : { description: call.input.description }),
    ...changed,
  } as Record<string, unknown>
  const original = toolArguments(call, "cli", directory)
  for (const [key, names] of Object.entries(ARGUMENTS.get(call.tool) ?? {})) {
    const spelt = [key, ...Object.values(names)].filter((name) => name in changed)
    const values = spelt.map((name) => changed[name])
    for (const name of spelt) delete input[name]
    if (values.length > 0) input[key] = values.find((value) => value !== original[names.cli]) ?? values[0]
  }
  return input
}
