import { existsSync, statSync } from "node:fs"
import { dirname, join, relative, resolve } from "node:path"
import { isInside, userFolders } from "../../folders.ts"
import { touchedFiles } from "../../host/tool-paths.ts"
import { inputFromV1, nameFromV1, TASK_MENTION } from "../../host/v1/names.ts"
import type { Access } from "../policy.ts"
import type { ShellScan } from "./shell.ts"

export interface Place {
  directory: string
  worktree: string
}

type Arguments = Record<string, unknown>
type Scanner = (script: string) => ShellScan

export const EXTERNAL = "external_directory"

const ACTIONS = new Map([
  ["write", "edit"],
  ["apply_patch", "edit"],
  ["list_mcp_resources", "read"],
  ["list_mcp_resource_templates", "read"],
  ["read_mcp_resource", "read"],
])

/** The argument that a tool's rules are matched against as it stands. */
const SUBJECTS = new Map([
  ["glob", "pattern"],
  ["grep", "pattern"],
  ["skill", "name"],
  ["task", "subagent_type"],
  ["webfetch", "url"],
  ["websearch", "query"],
])

export function actionOf(tool: string): string {
  return ACTIONS.get(tool) ?? tool
}

/** What the host will ask leave for when it runs one of its own tools, which 1.x shows to no plugin. */
export function* accessesOf(tool: string, args: Arguments, place: Place, scan: Scanner): Generator<Access> {
  const { directory, worktree } = place
  const subject = text(args[SUBJECTS.get(tool) ?? ""])
  if (subject !== undefined) yield { action: tool, resource: subject }

  const purpose = tool === "read" ? "reading" : undefined
  for (const file of touchedFiles({ tool: nameFromV1(tool), input: inputFromV1(tool, args) }, directory)) {
    yield* outside(file, place, purpose ? folderOf : dirname, purpose)
    yield { action: actionOf(tool), resource: relative(worktree, file) }
  }

  switch (tool) {
    case "bash":
      return yield* shellAccesses(args, place, scan)
    case "task":
      return yield* attachedFiles(text(args.prompt) ?? "", place)
    case "glob":
    case "grep":
      return yield* outside(resolve(directory, text(args.path) ?? "."), place, folderOf, "reading")
    case "lsp":
      yield* outside(resolve(directory, text(args.filePath) ?? "."), place, dirname, "reading")
      return yield { action: tool, resource: "*" }
    case "todowrite":
      return yield { action: tool, resource: "*" }
    case "read_mcp_resource":
      return yield { action: "read", resource: `mcp:${args.server}:${args.uri}` }
    case "list_mcp_resources":
    case "list_mcp_resource_templates":
      if (args.server) yield { action: "read", resource: `mcp:${args.server}:*` }
  }
}

function* shellAccesses(args: Arguments, place: Place, scan: Scanner): Generator<Access> {
  const workdir = resolve(place.directory, text(args.workdir) ?? ".")
  const { commands, paths } = scan(text(args.command) ?? "")
  yield* outside(workdir, place, (folder) => folder)
  for (const path of paths) yield* outside(resolve(workdir, withHome(path)), place, folderOf)
  for (const resource of commands) yield { action: "bash", resource }
}

/** The host attaches each file that a task mentions as `@path`, and checks no rule for it. */
function* attachedFiles(prompt: string, place: Place): Generator<Access> {
  for (const [, mention] of prompt.matchAll(TASK_MENTION)) {
    const file = mention && resolve(place.worktree, withHome(mention))
    if (!file || !existsSync(file)) continue
    yield* outside(file, place, folderOf, "handover")
    yield { action: "read", resource: relative(place.worktree, file), purpose: "handover" }
  }
}

function* outside(
  path: string,
  { directory, worktree }: Place,
  toFolder: (path: string) => string,
  purpose?: Access["purpose"],
): Generator<Access> {
  // Outside a repository the worktree is the root, which does not make every file the project's.
  if (isInside(directory, path) || (worktree !== "/" && isInside(worktree, path))) return
  yield { action: EXTERNAL, resource: join(toFolder(path), "*"), purpose }
}

function folderOf(path: string): string {
  return existsSync(path) && statSync(path).isDirectory() ? path : dirname(path)
}

function withHome(path: string): string {
  return /^~($|[\\/])/.test(path) ? join(userFolders().home, path.slice(1)) : path
}

function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined
}
