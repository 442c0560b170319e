/** A Markdown file with front matter. */
export const markdown = (frontMatter, body = "Body.") => `---\n${frontMatter}\n---\n${body}\n`

/** A shell script; `write` makes it executable. */
export const script = (body) => `#!/bin/sh\n${body}\n`

export const count = (text, part) => text.split(part).length - 1
