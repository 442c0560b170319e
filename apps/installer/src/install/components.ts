import { join } from "node:path"
import { userFolders } from "@opencode-kit/core"
import { skillFiles } from "@opencode-kit/skills/kit"
import { builtFile } from "./built-file.macro.ts" with { type: "macro" }
import { sealMarkdown } from "./seal.ts"

/** Something that `install` can be asked for. */
export interface Component {
  name: string
  summary: string
  /** `configFolder` is a project's `.opencode`, or OpenCode's global folder. */
  files(configFolder: string): KitFile[]
}

export interface KitFile {
  path: string
  content: string
  /** Goes on PATH, for every project. */
  isCommand?: boolean
}

function plugin(name: string, summary: string, content: string, ...commands: (() => KitFile[])[]): Component {
  const files = (folder: string): KitFile[] => [
    { path: join(folder, "plugins", `${name}.js`), content },
    ...commands.flatMap((command) => command()),
  ]
  return { name, summary, files }
}

function command(name: string, content: string): () => KitFile[] {
  return () => [{ path: join(userFolders().bin, name), content, isCommand: true }]
}

export const components: Component[] = [
  plugin(
    "copilot-adapter",
    "A repository's GitHub Copilot files work in OpenCode",
    builtFile("copilot-adapter", "copilot-adapter.js"),
  ),
  plugin(
    "remote-sync",
    "Skills, agents, commands, instructions and plugins from Git",
    builtFile("remote-sync", "remote-sync.js"),
  ),
  plugin("hierarchy-guard", "What an agent is denied stays denied", builtFile("hierarchy-guard", "hierarchy-guard.js")),
  plugin(
    "tailshare",
    "Links to local servers open on any device in a tailnet",
    builtFile("tailshare", "tailshare.js"),
    command("tailshare", builtFile("tailshare", "tailshare-cli.js")),
  ),
  {
    name: "skills",
    summary: "PDF, OCR, image and document skills that run on this machine, and two over SSH",
    files: (folder) =>
      Object.entries(skillFiles).map(([path, text]) => ({
        path: join(folder, "skills", path),
        content: sealMarkdown(text),
      })),
  },
  {
    name: "mcp-bridge",
    summary: "The command that serves Beeper, or any loopback MCP server, over SSH",
    files: command("opencode-mcp-bridge", builtFile("mcp-bridge", "mcp-bridge.js")),
  },
]
