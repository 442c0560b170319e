import { isDeepStrictEqual } from "node:util"
import {
  defineCommand,
  editJsonc,
  editText,
  FileError,
  isRecord,
  parseJsonc,
  readJsonc,
  subcommands,
  UsageError,
  userFolders,
} from "@opencode-kit/core"
import { BEEPER_URL, COMMAND_NAME, parseEndpoint, shellArguments, sshCommand } from "@opencode-kit/mcp-bridge/kit"
import { readLiveConfig } from "../profile/live-config.ts"

const add = defineCommand({
  summary: "Add an MCP server that runs the bridge on an SSH host to OpenCode's config",
  positionals: ["<ssh-host>"],
  options: {
    name: { type: "string", value: "NAME", description: "The server's name in OpenCode (default beeper)" },
    url: { type: "string", value: "URL", description: `The endpoint as the host sees it (default ${BEEPER_URL})` },
    "read-only": { type: "boolean", description: "Offer only the tools that are marked read-only" },
    "remote-command": { type: "string", value: "TEXT", description: "Shell text that starts the bridge on the host" },
    project: { type: "boolean", description: "Write to the config in this folder instead of the global one" },
    force: { type: "boolean", description: "Replace the command of a server that has this name" },
  },
  examples: [
    "opencode-kit bridge add my-mac",
    "opencode-kit bridge add me@desk --name design --url http://127.0.0.1:3845/mcp --read-only",
  ],
  run(options, [host = ""]) {
    const { name = "beeper", url, "read-only": isReadOnly = false, "remote-command": remoteCommand } = options
    // OpenCode 2.x keeps its own settings under these two keys.
    if (!/^[a-z\d][\w-]*$/i.test(name) || name === "servers" || name === "timeout") {
      throw new UsageError('--name takes letters, digits, "-" and "_", and cannot be "servers" or "timeout".')
    }
    const command = sshCommand(host, { url, isReadOnly, remoteCommand })
    if (command.some((word) => /\{(env|file):/.test(word))) {
      throw new UsageError('OpenCode would replace "{env:" or "{file:" in the command. In a URL, write "{" as %7B.')
    }
    const folder = options.project ? process.cwd() : userFolders().opencode
    console.log(setServer(folder, name, command, options.force === true))
    const login = [COMMAND_NAME, "login", ...shellArguments(parseEndpoint(url), isReadOnly)].join(" ")
    console.error(`On ${host}, run: opencode-kit install mcp-bridge && ${login}\nThen restart OpenCode.`)
    return 0
  },
})

export const bridge = defineCommand({
  summary: "Reach Beeper Desktop, or any loopback-only MCP server, on another machine over SSH.",
  subcommands: subcommands({ add }),
  examples: add.examples,
})

/** Returns what it did, as a sentence. */
function setServer(folder: string, name: string, command: string[], mayReplace: boolean): string {
  const { file, path, entry } = locate(folder, name)
  const isLocal = isRecord(entry) && entry.type === "local"
  if (isLocal && isDeepStrictEqual(entry.command, command)) return `"${name}" is already in ${file}.`
  if (entry !== undefined && !mayReplace) {
    const remedy = "Choose another --name, or replace it with --force."
    throw new FileError({ file, message: `There is already an MCP server named "${name}"`, remedy })
  }
  if (isLocal) setValue(file, [...path, "command"], command)
  else setValue(file, path, { type: "local", command })
  return entry === undefined ? `Added "${name}" to ${file}.` : `Replaced "${name}" in ${file}.`
}

/** Both generations read `mcp.<name>`, so that is the form, unless the config has taken up 2.x's `mcp.servers`. */
function locate(folder: string, name: string): { file: string; path: string[]; entry: unknown } {
  const { file, beneath } = readLiveConfig({ ...userFolders(), opencode: folder })
  const places = (beneath ? [file, beneath.file] : [file]).flatMap((candidate) => {
    const config = readJsonc(candidate) ?? {}
    const mcp = isRecord(config) && config.mcp === undefined ? {} : isRecord(config) && config.mcp
    if (!isRecord(mcp))
      throw new FileError({ file: candidate, message: '"mcp" is not an object', remedy: "Correct it." })
    const place = (servers: Record<string, unknown>, ...path: string[]) => ({
      file: candidate,
      path: [...path, name],
      entry: Object.hasOwn(servers, name) ? servers[name] : undefined,
    })
    const nested = isRecord(mcp.servers) && typeof mcp.servers.type !== "string" ? mcp.servers : undefined
    return nested ? [place(nested, "mcp", "servers"), place(mcp, "mcp")] : [place(mcp, "mcp")]
  })
  return places.reduce((best, place) => (best.entry === undefined && place.entry !== undefined ? place : best))
}

function setValue(file: string, path: string[], value: unknown): void {
  editText(file, '{\n  "$schema": "https://opencode.ai/config.json"\n}\n', (text) => {
    const edited = editJsonc(parseJsonc(text, file) === undefined ? `${text}\n{}\n`.trimStart() : text, path, value)
    // Of two keys with one name, the editor takes the first and OpenCode the last.
    const seen = path.reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), parseJsonc(edited, file))
    if (!isDeepStrictEqual(seen, value)) {
      throw new FileError({ file, message: `A key in ${path.join(".")} is there twice`, remedy: "Merge the two." })
    }
    return edited
  })
}
