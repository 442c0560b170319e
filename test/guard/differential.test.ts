// Random agents and calls. Under allow-all the host denies nothing, so what is refused there is the guard's own verdict.
import { describe, expect, test } from "bun:test"
import * as fc from "fast-check"
import { hosts } from "../support/host.ts"

const SEED = Number(process.env.GUARD_SEED ?? 4)
const AGENTS = Number(process.env.GUARD_AGENTS ?? 4)
const CALLS = 12

const effect = fc.constantFrom("allow", "allow", "deny", "deny", "deny")
const rules = (...patterns) =>
  fc.dictionary(fc.constantFrom(...patterns), effect, { minKeys: 1, maxKeys: 3, noNullPrototype: true })
const pathRules = rules("*", "src/*", "*.md", "src/?.ts", "**/b.md", "a.txt", "src", "/*")
const permission = fc.record(
  {
    bash: rules("*", "echo *", "echo a", "ls *", "ls", "* > *", "true*", "* a *", "X=1 *", "echo ?"),
    edit: pathRules,
    read: pathRules,
    "gl*": rules("*", "src/*", "*.md"),
  },
  { noNullPrototype: true },
)

const simple = fc
  .tuple(
    fc.constantFrom("echo a", "echo b c", "ls", "ls src", "true", "X=1 echo a", "cd src", "echo 'a; ls'", "export X=1"),
    fc.constantFrom("", "", " > /dev/null", " 2>&1"),
  )
  .map((parts) => parts.join(""))
const part = fc.oneof(
  { weight: 4, arbitrary: simple },
  simple.map((inner) => `true "$(${inner})"`),
  simple.map((inner) => `(${inner})`),
  simple.map((inner) => `if true; then ${inner}; fi`),
)
const script = fc.oneof(
  part,
  fc.tuple(part, fc.constantFrom(" && ", " || ", " | ", "; ", "\n"), part).map((parts) => parts.join("")),
)
const path = fc.constantFrom("a.txt", "./a.txt", "src/a.ts", "src/b.md", "src/../b.md", "b.md")
const call = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constant("shell"), script) },
  { weight: 2, arbitrary: fc.tuple(fc.constantFrom("read", "write"), path) },
  fc.tuple(fc.constant("glob"), fc.constantFrom("*.md", "src/*.ts")),
)
const calls = fc.uniqueArray(call, { minLength: CALLS, maxLength: CALLS, selector: String })
const samples = await fc.sample(fc.record({ permission, calls }), { seed: SEED, numRuns: AGENTS })

const DENIED =
  /hierarchy-guard refused|specified a rule|unavailable tool|permission\.rejected|No tool named|not available/

describe.each(hosts)("$name", (host) => {
  const step = ([tool, subject]) =>
    tool === "glob" ? { tool, args: { pattern: subject } } : host.call[tool](subject, "text")

  test("the guard denies exactly what the host denies with no session rules", async () => {
    const agent = Object.fromEntries(samples.map(({ permission }, at) => [`a${at}`, { mode: "primary", permission }]))
    const files = { "a.txt": "a", "b.md": "b", "src/a.ts": "a", "src/b.md": "b" }
    const open = (plugins) => host.open({ plugins, files, config: { agent, formatter: false, lsp: false } })
    const [stock, guarded] = await Promise.all([open([]), open(["hierarchy-guard"])])
    const seen = []
    for (const [at, { permission, calls }] of samples.entries()) {
      const verdicts = async (project, allowAll) => {
        const { results } = await project.prompt("go", calls.map(step), { agent: `a${at}`, allowAll })
        expect(results).toHaveLength(CALLS)
        return { permission, denied: calls.filter((_, index) => DENIED.test(results[index])) }
      }
      const [expected, alone] = await Promise.all([verdicts(stock, false), verdicts(guarded, true)])
      expect(alone).toEqual(expected)
      expect(await verdicts(guarded, false)).toEqual(expected)
      seen.push(...expected.denied)
    }
    expect(seen.length).toBeGreaterThan(AGENTS)
    expect(seen.length).toBeLessThan(AGENTS * (CALLS - 1))
  })
})
