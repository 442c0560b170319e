// Import this file only with `import()`: the scanner must stay off the other commands' start-up.
import { extname } from "node:path"
import { lintSource } from "@secretlint/core"
import { secretLintProfiler } from "@secretlint/profiler"
import { creator } from "@secretlint/secretlint-rule-preset-recommend"

const config = { rules: [{ id: creator.meta.id, rule: creator }] }

/** Names each hit by its rule alone, because secretlint's messages quote the secret. */
export async function lint(content: string, filePath: string): Promise<{ line: number; what: string }[]> {
  secretLintProfiler.setEnabled(false)
  // secretlint ignores an exempting comment on a last line that has no line break.
  const source = { content: `${content}\n`, filePath, ext: extname(filePath), contentType: "text" } as const
  const { messages } = await lintSource({ source, options: { config } })
  return messages.map(({ loc, ruleId }) => ({
    line: loc.start.line,
    what: `a secret, by secretlint's ${ruleId.replace(/^.*-rule-/, "")} rule`,
  }))
}
