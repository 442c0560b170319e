import type Picomatch from "picomatch"

/** Tests a path, relative and with forward slashes, as VS Code tests `applyTo`: at any depth, ignoring case. */
export function scopeMatcher(globs: string[]): (path: string) => boolean {
  return globMatcher(globs.map(atAnyDepth))
}

/** Tests a path against globs that start at its beginning, ignoring case. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const picomatch: typeof Picomatch = require("picomatch/posix")
  const options = { dot: true, nocase: true, nonegate: true, noextglob: true }
  // Parentheses are folder names in several web frameworks, but groups to picomatch.
  const patterns = globs.map((glob) => picomatch.makeRe(glob.replace(/[()]/g, "\\$&"), options))
  return (path) => patterns.some((pattern) => pattern.test(path))
}

function atAnyDepth(written: string): string {
  const glob = written
    .replaceAll("\\", "/")
    .replace(/\/$/, "/**")
    .replace(/(^|\/)\*\*(?=[^/*])/g, "$1**/*")
    .replace(/\{[^}]*\}/g, (choices) => choices.replace(/\s*,\s*/g, ","))
    .replace(/\{([^{},]*)\}/g, "$1")
  if (/^\.?\/./.test(glob)) return glob.replace(/^\.?\//, "")
  return glob.startsWith("**/") ? glob : `**/${glob}`
}
