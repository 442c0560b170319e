import { basename, dirname, extname, relative, resolve } from "node:path"
import { referencedFile } from "../documents/walk.ts"
import { projectRoot } from "../folders.ts"
import type { Command } from "./catalog.ts"

export interface Invocation {
  /** What the user typed after the command's name. */
  args: string
  directory: string
  /** Files that the user attached. */
  attached: string[]
}

export interface Expansion {
  text: string
  /** Files to attach. */
  files: string[]
}

/** Each syntax is expanded in one pass over the template, so that nothing in the user's text is ever interpreted. */
export async function expandCommand(command: Command, invocation: Invocation): Promise<Expansion> {
  if (command.syntax === "text") return { text: joined(command.template, invocation.args), files: [] }
  const project = projectRoot(invocation.directory)
  const files = new Set<string>()
  const attach = (path: string, bases: string[]): string | undefined => {
    const file = bases.map((base) => referencedFile(resolve(base, path), [command.root, project])).find(Boolean)
    if (file) files.add(file)
    return file
  }
  const expand = command.syntax === "copilot" ? expandPromptFile : expandTemplate
  const text = await expand(command, { ...invocation, project, attach })
  return { text, files: [...files] }
}

interface Scope extends Invocation {
  project: string
  /** Attaches the first file that `path` names from one of `bases`, if it may be read. */
  attach(path: string, bases: string[]): string | undefined
}

function joined(text: string, args: string): string {
  return args.trim() ? `${text}\n\n${args.trim()}` : text
}

const ARGUMENT = /\[Image\s+\d+\]|"[^"]*"|'[^']*'|[^\s"']+/gi
const PLACEHOLDER = /\$(ARGUMENTS|[1-9]\d*)/g
const FILE_MENTION = /(?<![\w`])@([^\s`,]*[^\s`,.:;)])/g
const TEMPLATE_TOKEN = new RegExp(`(!\`[^\`]+\`|${PLACEHOLDER.source}|${FILE_MENTION.source})`, "g")

/** OpenCode's syntax: the highest `$N` takes all remaining arguments, and with no placeholder they are appended. */
async function expandTemplate({ template, root, file, runsShell }: Command, scope: Scope): Promise<string> {
  const words = (scope.args.match(ARGUMENT) ?? []).map((word) => word.replace(/^["']|["']$/g, ""))
  const names = Array.from(template.matchAll(PLACEHOLDER), ([, name = ""]) => name)
  const last = Math.max(0, ...names.map((name) => Number(name) || 0))
  const argumentFor = (name: string): string =>
    name === "ARGUMENTS"
      ? scope.args
      : words.slice(Number(name) - 1, Number(name) === last ? undefined : Number(name)).join(" ")
  const filled = (text: string): string => text.replace(PLACEHOLDER, (_, name: string) => argumentFor(name))

  const outputs: string[] = []
  for (const [, script = ""] of runsShell ? template.matchAll(/!`([^`]+)`/g) : []) {
    outputs.push(await runScript(script, argumentFor, scope.directory))
  }
  const text = template.replace(TEMPLATE_TOKEN, (token: string) => {
    if (token.startsWith("!")) return outputs.shift() ?? filled(token)
    if (token.startsWith("@"))
      scope.attach(filled(token.slice(1)), [scope.project, scope.directory, root, dirname(file)])
    return filled(token)
  })
  for (const [, path = ""] of scope.args.matchAll(FILE_MENTION)) scope.attach(path, [scope.project, scope.directory])
  return names.length > 0 ? text : joined(text, scope.args)
}

const SCRIPT_TIMEOUT_MS = 120_000

/** Arguments reach the script as variables, so that the shell never parses them. */
function runScript(script: string, argumentFor: (name: string) => string, cwd: string): Promise<string> {
  const env = { ...process.env }
  const command = script.replace(PLACEHOLDER, (_, name: string, offset: number) => {
    env[`COMMAND_${name}`] = argumentFor(name)
    const isInSingleQuotes = script
      .slice(0, offset)
      .replace(/\\.|"(\\.|[^"\\])*("|$)|'[^']*'/g, "")
      .includes("'")
    return isInSingleQuotes ? `'"\${COMMAND_${name}}"'` : `\${COMMAND_${name}}`
  })
  const { execFile } = process.getBuiltinModule("node:child_process")
  return new Promise((done) => {
    const child = execFile("sh", ["-c", command], { cwd, env, timeout: SCRIPT_TIMEOUT_MS }, (error, stdout, stderr) =>
      done(stdout.trimEnd() || (error ? stderr.trimEnd() || error.message : "")),
    )
    child.stdin?.end()
  })
}

const INPUT = /\$\{input:([^:}]+)(?::([^}]*))?\}/g
const PROMPT_TOKEN = new RegExp(
  `${INPUT.source}|\\$\\{(\\w+)\\}|(?<!!)(\\[[^[\\]\\n]*\\])\\((<[^>\\n]+>|[^()\\s]+)\\)|#file:([^\\s\`]*[^\\s\`,.:;)])`,
  "g",
)

/** Copilot's syntax. Inputs are given as `name=value`; other text fills a lone remaining input, or is appended. */
function expandPromptFile({ template, file }: Command, scope: Scope): string {
  const open = new Set(Array.from(template.matchAll(INPUT), ([, name = ""]) => name))
  const inputs = new Map<string, string>()
  let rest = scope.args.replace(/(?<!\S)([^\s=]+)=("[^"]*"|'[^']*'|\S*) ?/g, (pair, name: string, value: string) => {
    if (!open.delete(name)) return pair
    inputs.set(name, value.replace(/^(["'])([\s\S]*)\1$/, "$2"))
    return ""
  })
  const [lone] = open
  if (lone && open.size === 1 && rest.trim()) {
    inputs.set(lone, rest.trim())
    rest = ""
  }
  const reference = (path: string): string | undefined => {
    const found = scope.attach(path, [dirname(file), scope.project])
    return found && relative(scope.directory, found)
  }
  const text = template.replace(PROMPT_TOKEN, (token: string, ...groups: (string | undefined)[]) => {
    const [input, hint, variable, label, link, mention] = groups
    if (input) return inputs.get(input) ?? `<${input}${hint ? ` (${hint})` : ""}: ask the user if it is not clear>`
    if (variable) return editorVariable(variable, scope) ?? token
    if (mention) return reference(mention) ?? token
    const target = reference(linkPath(link ?? ""))
    return target ? `${label}(${target})` : token
  })
  return joined(text, rest)
}

function linkPath(link: string): string {
  return process.getBuiltinModule("node:querystring").unescape(link.replace(/^<|>$|#.*/g, ""))
}

/** There is no editor: an attached file stands for the open one, and otherwise the model is told to find out. */
function editorVariable(name: string, { project, directory, attached: [file] }: Scope): string | undefined {
  if (name === "workspaceFolder") return project
  if (name === "workspaceFolderBasename") return basename(project)
  if (name === "selection" || name === "selectedText") return "<the code that the user means: ask if it is not clear>"
  if (!/^(file|relativeFile|fileBasename|fileDirname|fileBasenameNoExtension)$/.test(name)) return undefined
  if (!file) return "<the file that the user means: ask if it is not clear>"
  if (name === "fileBasename") return basename(file)
  if (name === "fileBasenameNoExtension") return basename(file, extname(file))
  if (name === "fileDirname") return dirname(file)
  return name === "file" ? file : relative(directory, file)
}
