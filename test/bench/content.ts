// Copilot files of realistic shapes and sizes, the same on every run.
import { markdown } from "../support/files.ts"

const TOOLS =
  "search/codebase edit/editFiles runCommands web/fetch problems usages github/* execute/runInTerminal read todo changes".split(
    " ",
  )
const EXTENSIONS = "ts tsx py go rs java cs rb php kt swift sql tf yml md css".split(" ")

const prose = (n, kilobytes) =>
  `# Topic ${n}\n\n${`- Rule ${n}: name things for what they do — and keep \`functions\` short.\n`.repeat(kilobytes * 14)}`
const about = (n) =>
  `Helps with topic ${n}: planning, reviewing and testing changes. Use it when the work touches area ${n}.`
const times = (count, entry) => Array.from({ length: count }, (_, n) => entry(n))

export const skill = (n, prefix = "skill") =>
  markdown(`name: ${prefix}-${n}\ndescription: '${about(n)}'\nlicense: MIT`, prose(n, 2 + (n % 11)))

/** `scale` 1 has the counts of github/awesome-copilot; 0.04 is a typical repository. */
export function copilotFiles(scale) {
  const count = (full) => Math.ceil(full * scale)
  const tools = (n) => TOOLS.filter((_, index) => (n >> (index % 5)) % 2 || index === n % 11)
  const applyTo = (n) => (n % 4 === 0 ? "**" : `**/*.${EXTENSIONS[n % 16]}, area-${n}/**/*.{json,toml}`)
  return Object.fromEntries([
    [".github/copilot-instructions.md", prose(0, 3)],
    ...times(count(152), (n) => [
      `.github/agents/agent-${n}.agent.md`,
      markdown(
        `name: Agent ${n}\ndescription: '${about(n)}'\ntools: ${JSON.stringify(tools(n))}${n % 3 ? "" : "\nmodel: GPT-4.1"}`,
        prose(n, 2 + (n % 13)),
      ),
    ]),
    ...times(count(122), (n) => [
      `.github/instructions/rule-${n}.instructions.md`,
      markdown(`description: '${about(n)}'\napplyTo: '${applyTo(n)}'`, prose(n, 2 + (n % 15))),
    ]),
    ...times(count(263), (n) => [`.github/skills/skill-${n}/SKILL.md`, skill(n)]),
  ])
}
