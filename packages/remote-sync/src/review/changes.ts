import { existsSync, readFileSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { walk } from "@opencode-kit/core"
import { type Item, pathFrom } from "../content/content.ts"
import type { Selection } from "../content/select.ts"
import { widenings } from "./rules.ts"

export interface Change {
  change: "added" | "removed" | "changed"
  kind: string
  name: string
  /** The files that differ, from the source's root. */
  files: string[]
  isCode: boolean
  widenedTools: string[]
  /** Code points that a reader cannot see, on new lines. */
  invisible: string[]
}

const CODE = /\.([cm]?[jt]sx?|py|sh|bash|zsh|fish|ps1|bat|cmd|rb|pl|php|lua|go|rs|wasm|node|exe|dll|so|dylib|jar)$/i
// A selector or joiner after an emoji, and a leading BOM, are ordinary.
const ORDINARY = /^\ufeff|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}])\ufe0f?\u200d?|\ufe0f(?=\u20e3)/gu
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}]|[^\P{Cc}\t\n\r\f]/gu

interface Side {
  root: string
  items: Map<string, Item>
}

/** What going from one selection to the other changes. `before` is unset for a source that is new. */
export function changesBetween(before: Selection | undefined, after: Selection): Change[] {
  const [old, next] = [before && sideOf(before), sideOf(after)]
  const changes = [...new Set([...(old?.items.keys() ?? []), ...next.items.keys()])].flatMap((key) => {
    const [was, is] = [old?.items.get(key), next.items.get(key)]
    const item = is ?? was
    if (!item?.value) return []
    const paths = new Set([...filesOf(was, old), ...filesOf(is, next)])
    const review = reviewFiles([...paths], was && old?.root, is && next.root)
    if (review.files.length === 0) return []
    const change: Change = {
      change: !was ? "added" : is ? "changed" : "removed",
      kind: item.kind.slice(0, -1),
      name: item.value.name,
      ...review,
      isCode: is !== undefined && (review.isCode || is.hasShell === true),
      widenedTools: was?.value && is?.value ? widenings(limitsOf(was), limitsOf(is)) : [],
    }
    return [change]
  })
  return [...changes, ...otherFiles(old, next, changes)]
}

function sideOf({ content, items }: Selection): Side {
  // Of two items with one name, the first is loaded.
  const entries = items.toReversed().map((item) => [`${item.kind} ${item.value?.name}`, item] as const)
  return { root: content.root, items: new Map([...new Map(entries)].reverse()) }
}

function limitsOf({ kind, value }: Item): Parameters<typeof widenings>[0] {
  return (kind === "agents" || kind === "commands") && value ? value : {}
}

function filesOf(item: Item | undefined, side: Side | undefined): string[] {
  if (!item?.value || !side) return []
  const { file } = item.value
  return item.kind === "skills" ? filesBelow(dirname(file), side.root) : [pathFrom(side.root, file)]
}

function filesBelow(folder: string, root: string): string[] {
  return walk(folder, /./, root, []).files.map((file) => pathFrom(root, file))
}

/** A plugin may import, and a command may run or attach, any file of its source. */
function otherFiles(old: Side | undefined, next: Side, changes: Change[]): Change[] {
  const items = [...next.items.values()]
  const runsCode = items.some(({ kind, hasShell }) => kind === "plugins" || hasShell)
  const templates = items
    .flatMap(({ kind, value }) => (kind === "commands" && value ? [value.template] : []))
    .join("\n")
  const shown = new Set(changes.flatMap(({ files }) => files))
  return filesBelow(next.root, next.root)
    .filter((path) => !shown.has(path) && ((runsCode && CODE.test(path)) || templates.includes(`@${path}`)))
    .flatMap((path): Change[] => {
      const review = reviewFiles([path], old?.root, next.root)
      const change = bytesOf(old?.root, path) ? "changed" : "added"
      return review.files.length > 0 ? [{ change, kind: "file", name: path, ...review, widenedTools: [] }] : []
    })
}

function reviewFiles(
  paths: string[],
  oldRoot?: string,
  newRoot?: string,
): Pick<Change, "files" | "isCode" | "invisible"> {
  const files: string[] = []
  const invisible = new Set<string>()
  let isCode = false
  for (const path of paths) {
    const [was, is] = [bytesOf(oldRoot, path), bytesOf(newRoot, path)]
    if (was && is?.equals(was)) continue
    files.push(path)
    if (!is) continue
    isCode ||= CODE.test(path) || is.toString("latin1", 0, 2) === "#!" || isProgram(join(newRoot ?? "", path))
    const isText = !is.includes(0)
    for (const point of isText ? invisibleIn(String(is), String(was ?? "")) : []) invisible.add(point)
  }
  return { files, isCode, invisible: [...invisible] }
}

function invisibleIn(text: string, oldText: string): string[] {
  const oldLines = new Set(oldText.split("\n"))
  const added = text.split("\n").filter((line) => !oldLines.has(line))
  const found = added.join("\n").replace(ORDINARY, "").match(INVISIBLE) ?? []
  return found.map((character) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`)
}

function bytesOf(root: string | undefined, path: string): Buffer | undefined {
  const file = root && join(root, path)
  return file && isFile(file) ? readFileSync(file) : undefined
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile()
}

function isProgram(file: string): boolean {
  return !/\.md$/i.test(file) && (statSync(file).mode & 0o100) !== 0
}
