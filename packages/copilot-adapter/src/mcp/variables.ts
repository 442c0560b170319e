import { basename, sep } from "node:path"
import { type Environment, userFolders } from "@opencode-kit/core"
import type { ServerDefinition } from "./read.ts"

const VARIABLE = /\$\{\{\s*([\w.-]+)\s*\}\}|\$\{([^{}]+)\}|\$([A-Za-z_]\w*)|^(COPILOT_MCP_\w+)$/g

/** Fills a server's variables in one pass, and adds the name of each that has no value to `missing`. */
export function fillVariables(text: string, server: ServerDefinition, env: Environment, missing: Set<string>): string {
  return text.replace(
    VARIABLE,
    (token: string, expression?: string, braced?: string, bare?: string, cloud?: string) => {
      if (bare && server.isVsCode) return token
      const { names, fallback } = lookUp(expression ?? braced ?? bare ?? cloud ?? "", server)
      const value = names.map((name) => env[name]).find(Boolean) ?? fallback ?? (names[0] && env[names[0]])
      if (value === undefined) missing.add(names[0] ?? token)
      return value ?? ""
    },
  )
}

/** The environment variables that may hold a value, the one to tell the user first, and what to use otherwise. */
function lookUp(variable: string, { folder, inputDefaults }: ServerDefinition): { names: string[]; fallback?: string } {
  const fixed = new Map([
    ["workspaceFolder", folder],
    ["workspaceRoot", folder],
    ["github.workspace", folder],
    ["workspaceFolderBasename", basename(folder)],
    ["userHome", userFolders().home],
    ["pathSeparator", sep],
    ["/", sep],
  ])
  if (fixed.has(variable)) return { names: [], fallback: fixed.get(variable) }
  const [, input] = /^input:(.+)$/.exec(variable) ?? []
  if (input) {
    const shouted = (name: string): string => name.replace(/\W/g, "_").toUpperCase()
    const names = [shouted(input.replace(/([a-z\d])([A-Z])/g, "$1_$2")), shouted(input), input]
    return { names, fallback: Object.hasOwn(inputDefaults, input) ? inputDefaults[input] : undefined }
  }
  const [, name, fallback] = /^(?:env[:.]|secrets\.|vars\.|var\.)?(\w+)(?::-(.*))?$/.exec(variable) ?? []
  return { names: name ? [name] : [], fallback }
}
