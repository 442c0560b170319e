import { UserError } from "@opencode-kit/core"

export const SMALL_FILE_BYTES = 128 * 1024

const MAX_OTHER_FILES = 2000
const MAX_FILES = 100_000
const MAX_BYTES = 1024 ** 3

const CONTENT = /^(\.(opencode|claude|agents|github)\/)?((skill|agent|command|plugin)s?|prompts|instructions)(\/|$)/i
const DOCUMENT = /\.md$|(^|\/)(manifest|marketplace)\.json$/i

interface Sized {
  path: string
  size: number | undefined
}

/** The content, and those other files that it may refer to or import: the small ones, unless there are very many. */
export function wantedFiles<File extends Sized>(files: File[]): File[] {
  const isContent = contentTest(files)
  const smallSize = isMostlyOther(files) ? 0 : SMALL_FILE_BYTES
  return files.filter(({ path, size }) => (size !== undefined && size < smallSize) || isContent(path))
}

/** As a program's repository with a few skills in it is. */
export function isMostlyOther(files: Sized[]): boolean {
  if (files.length <= MAX_OTHER_FILES) return false
  const isContent = contentTest(files)
  return files.filter(({ path }) => !isContent(path)).length > MAX_OTHER_FILES
}

export function contentTest(files: Sized[]): (path: string) => boolean {
  const skills = new Set(files.map(({ path }) => /^(.*\/|)skill\.md$/i.exec(path)?.[1]))
  const isInSkill = (path: string): boolean =>
    skills.has("") || Array.from(path.matchAll(/\//g)).some(({ index }) => skills.has(path.slice(0, index + 1)))
  return (path) => CONTENT.test(path) || DOCUMENT.test(path) || isInSkill(path)
}

export function checkLimits(files: Sized[]): void {
  if (files.length <= MAX_FILES && files.reduce((bytes, { size = 0 }) => bytes + size, 0) <= MAX_BYTES) return
  throw new UserError(`The content is past the limit of ${MAX_FILES} files or 1 GiB; set "path" to a part of it`)
}
