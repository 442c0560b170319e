import { resolve } from "node:path"
import type { ToolCall } from "./host.ts"

const PATCH_HEADER = /^[ \t]*\*\*\* (?:Add File|Update File|Delete File|Move to):([^\n]+)/gm

/** The absolute paths of the files that a call reads or changes. */
export function touchedFiles({ tool, input }: Pick<ToolCall, "tool" | "input">, directory: string): string[] {
  if (tool === "patch" && typeof input.patchText === "string") {
    return Array.from(input.patchText.matchAll(PATCH_HEADER), ([, path = ""]) => resolve(directory, path.trim()))
  }
  const isFileTool = tool === "read" || tool === "edit" || tool === "write"
  return isFileTool && typeof input.path === "string" ? [resolve(directory, input.path)] : []
}

export function pathsOfFileUrls(urls: string[]): string[] {
  return urls.flatMap((url) => {
    try {
      return url.startsWith("file:") ? nodeUrl().fileURLToPath(url) : []
    } catch {
      // It names another machine. That is the host's to report.
      return []
    }
  })
}

export function fileUrl(path: string): string {
  return nodeUrl().pathToFileURL(path).href
}

const nodeUrl = (): typeof import("node:url") => process.getBuiltinModule("node:url")

/** What 1.x must be told about an attachment. It reads `text/plain` through its `read` tool. */
export function mimeType(file: string): string {
  const image = /\.(png|jpe?g|gif|webp)$/i.exec(file)?.[1]?.toLowerCase()
  return image ? `image/${image.replace("jpg", "jpeg")}` : "text/plain"
}
