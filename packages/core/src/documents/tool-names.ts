import type { Rule } from "../permissions/rules.ts"

// Copilot's aliases, namespaced and legacy names, and Claude's, in lower case, under the actions that they stand for.
const NAMES: Record<string, string> = {
  read: "read view readfile read_file notebookread viewimage",
  "read glob grep list lsp": "search codebase",
  "read grep": "textsearch grep_search semantic_search",
  "read grep lsp": "usages",
  "read glob list": "filesearch file_search findtestfiles listdirectory list_dir",
  grep: "grep rg",
  "glob list": "glob ls list",
  lsp: "lsp problems",
  edit: `edit write multiedit notebookedit editnotebook editfiles createfile createdirectory createjupyternotebook create
    create_file replace_string_in_file insert_edit_into_file str_replace_editor apply_patch patch`,
  shell: `execute shell bash powershell terminal terminalcommand runcommands runinterminal run_in_terminal runtasks runtask
    createandruntask runtests`,
  "webfetch websearch": "web",
  webfetch: "fetch webfetch web_fetch fetch_webpage githubrepo",
  websearch: "websearch web_search",
  subagent: "agent custom-agent task subagent runsubagent",
  todowrite: "todo todos todowrite todoread manage_todo_list",
  question: "question askquestions askuserquestion ask_user vscode",
  skill: "skill",
  browser: "browser",
  "": `changes extensions new opensimplebrowser searchresults terminallastcommand terminalselection testfailure vscodeapi
    runnotebooks`,
}

const NAMESPACE = /^(read|edit|search|execute|web|agent|todo|vscode|browser|runcommands|runtasks|runnotebooks)\/(.+)$/

let actionsByName: Map<string, string[]> | undefined

// The same few names recur in every agent of a collection.
const known = new Map<string, readonly Rule[]>()

/** The allow rules that one entry of a `tools` list stands for. None if OpenCode has no such tool. */
export function rulesForTool(entry: string): readonly Rule[] {
  const cached = known.get(entry)
  if (cached) return cached
  // Claude's `Bash(git log:*)` limits a tool to some of its calls.
  const [, name = entry, limit] = /^(\w+)\((.+)\)$/.exec(entry) ?? []
  const resource = limit?.replace(/:\*$/, " *").replace(/^\.\//, "") ?? "*"
  const rules = actionsFor(name).map((action): Rule => ({ action, resource, effect: "allow" }))
  known.set(entry, rules)
  return rules
}

function actionsFor(name: string): string[] {
  actionsByName ??= new Map(
    Object.entries(NAMES).flatMap(([actions, names]) =>
      names.split(/\s+/).map((alias): [string, string[]] => [alias, actions.split(" ").filter(Boolean)]),
    ),
  )
  const lower = name.toLowerCase()
  const [, namespace = "", member] = NAMESPACE.exec(lower) ?? []
  // A namespaced name is one tool: `execute/getTerminalOutput` runs nothing.
  if (member) return actionsByName.get(member === "*" ? namespace : member) ?? []
  return actionsByName.get(lower) ?? mcpActions(name)
}

function mcpActions(name: string): string[] {
  const claude = /^mcp__(.+?)(?:__(.+))?$/.exec(name)
  const slash = name.lastIndexOf("/")
  const [server, tool = "*"] = claude ? claude.slice(1) : slash > 0 ? [name.slice(0, slash), name.slice(slash + 1)] : []
  // 2.x serves MCP tools through `execute`, where each call is checked on its own.
  if (server) return [mcpAction(server, tool), "execute"]
  // A bare name is a custom tool, a whole server or, if it looks like one, a tool of any server.
  const bare = name.replace(/[^\w*-]/g, "_")
  return [bare, `${bare}_*`, ...(/[_-]/.test(name) ? [`*_${bare}`] : [])]
}

/** The permission action of an MCP tool; `tool` may be `*`. */
export function mcpAction(server: string, tool: string): string {
  return `${server.replace(/[^\w-]/g, "_")}_${tool.replace(/[^\w*-]/g, "_")}`
}
