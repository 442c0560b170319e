import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { UserError, userFolders } from "@opencode-kit/core"

/** Which content is meant. It holds no credentials, so it may be shown and stored. */
export interface Origin {
  url: string
  ref?: string
  path?: string
}

export interface Address extends Origin {
  /** What Git is given, credentials included, or the absolute path of a `file://` folder. */
  location: string
  isFolder: boolean
}

const SHORTHAND = /^[a-z\d][\w-]*\/[\w.-]+$/i
const GITHUB_PAGE = /^(https?:\/\/(?:[^/]*@)?github\.com\/[^/]+\/[^/]+)\/(tree|blob)\/([^?]+)/i
const SCHEME = /^([a-z][a-z\d+.-]*):\/\//i
const SCHEMES = ["https", "http", "ssh", "git", "git+ssh", "ssh+git"]
const SCP_LIKE = /^[^/\\:]{2,}:/

/** Throws for anything that Git or SSH could take for an option or a program. */
export function parseAddress(written: Origin, base: string): Address {
  const text = written.url.trim().replace(SCHEME, (scheme) => scheme.toLowerCase())
  if (text.startsWith("file://")) {
    const folder = text.slice("file://".length).replace(/^\/(?=[a-z]:)/i, "")
    return { url: text, path: cleanPath(written.path), location: localPath(folder, base), isFolder: true }
  }
  const [, repository = "", fragment] = /^([^#]*)(?:#(.*))?$/s.exec(text) ?? []
  // A URL that is copied from a browser may end in the name of a heading or a line.
  const isAnchor = fragment === "readme" || GITHUB_PAGE.test(repository)
  const ref = written.ref?.trim() || (isAnchor ? undefined : fragment)
  const page = githubPage(repository, ref)
  const isShorthand = SHORTHAND.test(repository) && !isRepository(resolve(base, repository))
  const remote = page?.url ?? (isShorthand ? `https://github.com/${repository}` : repository)
  checkRemote(remote)
  const isLocal = !SCP_LIKE.test(remote)
  return {
    url: isLocal ? remote : withoutCredentials(remote).replace(/\/+$/, ""),
    ref: checkedRef(ref || page?.ref),
    path: cleanPath([page?.path, written.path].filter(Boolean).join("/")),
    location: isLocal ? localPath(remote, base) : remote,
    isFolder: false,
  }
}

/** The URL does not say where a ref with slashes ends, so the entry's `ref` may. */
function githubPage(url: string, ref: string | undefined): Origin | undefined {
  const [, repository, view, encoded = ""] = GITHUB_PAGE.exec(url) ?? []
  if (!repository) return undefined
  const rest = process.getBuiltinModule("node:querystring").unescape(encoded)
  const named = ref && `${rest}/`.startsWith(`${ref}/`) ? ref : (rest.split("/")[0] ?? "")
  const path = rest.slice(named.length + 1)
  return { url: repository, ref: named, path: view === "blob" ? path.replace(/\/?[^/]*$/, "") : path }
}

function checkRemote(url: string): void {
  if (!url) throw new UserError("The URL is empty")
  const scheme = SCHEME.exec(url)?.[1]
  if (/^[\w+.-]*::/.test(url) || (scheme && !SCHEMES.includes(scheme))) {
    throw new UserError("The URL must use https, http, ssh or git, or be a path")
  }
  if (/\p{Cc}/u.test(url) || /^([a-z+]+:\/\/)?([^/]*@)?\[?-/i.test(url)) {
    throw new UserError('The URL must hold no control character, and neither it nor its host may start with "-"')
  }
  // Such a password would be taken for a host and a path, and shown.
  if (scheme && !/^[^/]*\/\/([^\s/?]*@)?([^\s/:@]+|\[[^/]*\])(:\d*)?(\/|$)/.test(url)) {
    throw new UserError('The URL has no valid host. In a password, write "/", "?", "#" and spaces percent-encoded')
  }
}

function checkedRef(ref: string | undefined): string | undefined {
  if (!ref || ref === "HEAD") return undefined
  if (/^[-+/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{/u.test(ref)) throw new UserError("The ref is no branch, tag or commit name")
  return ref
}

function cleanPath(path = ""): string | undefined {
  const segments = path
    .trim()
    .split(/[\\/]/)
    .filter((segment) => segment && segment !== ".")
  if (segments.includes("..") || /\p{Cc}/u.test(path)) throw new UserError("The path must stay inside the repository")
  return segments.join("/") || undefined
}

function localPath(path: string, base: string): string {
  return resolve(base, /^~[\\/]/.test(path) ? join(userFolders().home, path.slice(2)) : path)
}

function isRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || existsSync(join(folder, "HEAD"))
}

/** Cleans every URL in a text. Over HTTP a token may stand in the place of the user's name, or in the query. */
export function withoutCredentials(text: string): string {
  return text
    .replace(/(https?:\/\/)[^\s/]*@/gi, "$1")
    .replace(/(:\/\/[^\s/:@]*):[^\s/]*@/g, "$1@")
    .replace(/(https?:\/\/[^\s?]*)\?\S*/gi, "$1")
}

export function labelOf({ url, ref, path }: Origin): string {
  return `${url}${ref ? `#${ref}` : ""}${path ? ` (${path})` : ""}`
}

export function originOf({ url, ref, path }: Origin): Origin {
  return { url, ref, path }
}

export function isSameOrigin(a: Origin, b: Origin): boolean {
  return a.url === b.url && a.ref === b.ref && a.path === b.path
}

/** The last part of the path or URL. */
export function shortName({ url, path }: Origin): string {
  return /([^\\/:]*?)(\.git)?[\\/]*$/.exec(path ?? url)?.[1] || "repository"
}
