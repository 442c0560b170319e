import { existsSync, readdirSync } from "node:fs"
import { basename, join } from "node:path"
import { type Definition, isFolder, isRecord, type Problem } from "@opencode-kit/core"
import { listedPath, readListing } from "./listing.ts"

export type DocumentKind = "skills" | "agents" | "commands" | "instructions"

/** A folder, or one file, that holds definitions of one kind. */
export interface Place {
  kind: DocumentKind
  path: string
  pattern: RegExp
  /** Unset: each file tells. */
  dialect?: Definition["dialect"]
  bundle?: Bundle
}

export interface Bundle {
  name: string
  folder: string
}

const SKILL_FILE = /^skill\.md$/i
const MARKDOWN = /\.md$/i

const FOLDERS: [name: string, kind: DocumentKind, pattern: RegExp][] = [
  ["skill", "skills", SKILL_FILE],
  ["skills", "skills", SKILL_FILE],
  ["agent", "agents", MARKDOWN],
  ["agents", "agents", MARKDOWN],
  ["chatmodes", "agents", /\.chatmode\.md$/i],
  ["command", "commands", MARKDOWN],
  ["commands", "commands", MARKDOWN],
  ["prompts", "commands", /\.prompt\.md$/i],
  ["instructions", "instructions", /\.instructions\.md$/i],
]

const TOOL_FOLDERS = new Map<string, Place["dialect"]>([
  [".opencode", "opencode"],
  [".claude", "claude"],
  [".agents", undefined],
  [".github", "copilot"],
])

const MARKETPLACES = [".claude-plugin/marketplace.json", ".github/plugin/marketplace.json", "marketplace.json"]
const BUNDLE_MARKS = [
  ...[".claude-plugin", ".codex-plugin", ".github/plugin", "plugin.json", ".mcp.json", "hooks/hooks.json"],
  ...["skills", "agents", "commands"],
]

/** In order of precedence. */
export function findPlaces(root: string, problems: Problem[]): { places: Place[]; bundles: Bundle[] } {
  const rootDialect = existsSync(join(root, ".claude-plugin")) ? "claude" : TOOL_FOLDERS.get(basename(root))
  const listed = marketplaceBundles(root, problems)
  const unlisted = unlistedBundles(root).filter(({ folder }) => !listed.some(({ bundle }) => bundle.folder === folder))
  const places = [
    ...placesIn(root, rootDialect),
    ...[...TOOL_FOLDERS].flatMap(([name, dialect]) => placesIn(join(root, name), dialect)),
    ...listed.flatMap(({ places }) => places),
    ...unlisted.flatMap((bundle) => placesIn(bundle.folder, "claude", bundle)),
  ]
  return { places, bundles: [...listed.map(({ bundle }) => bundle), ...unlisted] }
}

/** For a source that points at a folder of skills, agents or commands, and not at its parent. */
export function rootPlace(root: string): Place {
  const [, kind = "skills", pattern = SKILL_FILE] = FOLDERS.find(([name]) => name === basename(root)) ?? []
  return { kind, path: root, pattern }
}

/** A folder's entries by their lower-case names. */
export function entriesOf(folder: string): Map<string, string> {
  const names = isFolder(folder) ? readdirSync(folder).sort() : []
  return new Map(names.map((name) => [name.toLowerCase(), join(folder, name)]))
}

function placesIn(folder: string, dialect: Place["dialect"], bundle?: Bundle): Place[] {
  const entries = entriesOf(folder)
  const rules: typeof FOLDERS = basename(folder) === ".claude" ? [["rules", "instructions", MARKDOWN]] : []
  const places = [...FOLDERS, ...rules].flatMap(([name, kind, pattern]): Place[] => {
    const path = entries.get(name)
    return path ? [{ kind, path, pattern, dialect, bundle }] : []
  })
  const isSkill = entries.has("skill.md")
  return isSkill ? [{ kind: "skills", path: folder, pattern: SKILL_FILE, dialect, bundle }, ...places] : places
}

function unlistedBundles(root: string): Bundle[] {
  const hasMarketplace = MARKETPLACES.some((name) => existsSync(join(root, name)))
  return [...entriesOf(join(root, "plugins")).values()]
    .filter((folder) => isFolder(folder) && !basename(folder).startsWith("."))
    .filter((folder) => hasMarketplace || BUNDLE_MARKS.some((mark) => existsSync(join(folder, mark))))
    .map((folder) => ({ name: basename(folder), folder }))
}

function marketplaceBundles(root: string, problems: Problem[]): { bundle: Bundle; places: Place[] }[] {
  return MARKETPLACES.flatMap((name) => {
    const file = join(root, name)
    const { plugins, metadata } = readListing(file, root, problems)
    const parent = isRecord(metadata) && typeof metadata.pluginRoot === "string" ? metadata.pluginRoot : "."
    return (Array.isArray(plugins) ? plugins : []).filter(isRecord).flatMap((plugin) => {
      if (typeof plugin.source !== "string") {
        const message = `The bundle ${JSON.stringify(plugin.name)} is in another repository`
        problems.push({ severity: "note", file, message, remedy: "Add that as a source of its own." })
        return []
      }
      const written = plugin.source.startsWith(".") ? plugin.source : `${parent}/${plugin.source}`
      const folder = listedPath(written, root, { file, root }, problems)
      if (!folder) return []
      const bundle = { name: String(plugin.name ?? basename(folder)), folder }
      const named = (["skills", "agents", "commands"] as const).flatMap((kind) =>
        [plugin[kind] ?? []].flat().flatMap((entry): Place[] => {
          const path = listedPath(entry, folder, { file, root }, problems)
          const pattern = kind === "skills" ? SKILL_FILE : MARKDOWN
          return path ? [{ kind, path, pattern, dialect: "claude", bundle }] : []
        }),
      )
      // Bundles that share the root are told apart by their lists alone.
      const usual = folder === root && named.length > 0 ? [] : placesIn(folder, "claude", bundle)
      return [{ bundle, places: [...usual, ...named] }]
    })
  })
}
