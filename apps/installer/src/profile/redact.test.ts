import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { diffSettings } from "./diff.ts"
import { redact } from "./redact.ts"
import { parseSettings, toJson } from "./settings.ts"

const settings = (object) => parseSettings(JSON.stringify(object), "a.json")
const server = (fields) => ({ mcp: { one: fields } })
const command = (...words) => server({ command: ["run", ...words] })
const url = (login, rest = "") => `https://${login}example.test/mcp${rest}`

const positions = [
  (secret) => server({ headers: { "X-Anything": secret } }),
  (secret) => ({ mcp: { servers: { one: { environment: { ANYTHING: secret } } } } }),
  (secret) => server({ headers: { Authorization: `{env:SCHEME} ${secret}` } }),
  (secret) => server({ oauth: { client_secret: secret } }),
  (secret) => server({ url: url(`me:${secret}@`) }),
  (secret) => server({ url: url(`${secret}@`) }),
  (secret) => server({ url: url("", `?a=1&tavilyApiKey=${secret}`) }),
  (secret) => command("--api-key", secret),
  (secret) => command(`--access-token=${secret}`),
  (secret) => command("--header", `X-Anything: Bearer ${secret}`),
  (secret) => command("-e", `ANYTHING=a ${secret}`),
  (secret) => command("sh", "-c", `cd x && ANYTHING=${secret} run --password '${secret} 2' -H "A: ${secret}"`),
  (secret) => ({ provider: { one: { options: { apiKey: secret, credentials: { id: secret } } } } }),
  (secret) => ({ providers: { one: { models: { m: { headers: { a: secret } } } } } }),
  (secret) => ({ lsp: { one: { env: { A: secret } } } }),
  (secret) => ({ plugin: [["one", { tools: { search: { TOKEN: secret } }, mcp: { headers: { a: secret } } }]] }),
  (secret) => ({ permission: { bash: { [`git push ${url(`me:${secret}@`)}`]: "allow" } } }),
]

test("a diff shows no secret, whatever it looks like", () => {
  const secrets = fc.stringMatching(/^zq[\w.~+=-]{4,30}$/)
  fc.assert(
    fc.property(secrets, secrets, (first, second) => {
      for (const at of positions) {
        const lines = [settings({}), settings(at(`${second}x`))].map((other) =>
          diffSettings(settings(at(first)), other).join("\n"),
        )
        for (const text of lines) expect(text).toContain("<secret")
        expect(lines.join()).not.toContain("zq")
      }
    }),
    { seed: 7, numRuns: 50 },
  )
})

test("leaves references, rules, names and counts alone", () => {
  const plain = settings({
    permission: { read: { "*.key": "deny" }, bash: { env: "ask" } },
    agent: { auth: { prompt: "Set TOKEN=yours", permission: { vault_get_secret: "deny" } } },
    provider: { one: { env: ["ONE_API_KEY"], options: { apiKey: "{file:~/key}", maxTokens: 10, setCacheKey: true } } },
    mcp: {
      desk: { type: "local", command: ["ssh", "desk", 'env PATH="$PATH:/opt/bin" TOKEN=$TOKEN run'] },
      "1password": { type: "remote", headers: { Authorization: "Bearer {env:TOKEN}" } },
      env: { type: "local", command: ["run", "--no-auth", "dir", "--max-tokens", "5", "ssh://git@example.test/a"] },
    },
    compaction: { keep: { tokens: 100 } },
  })
  expect(toJson(redact(plain, () => "hidden"))).toBe(toJson(plain))
})

test("a diff names changed secrets, items and orders", () => {
  const before = {
    permission: { bash: { "*": "ask", "rm *": "deny" } },
    plugin: ["a", "b"],
    options: { token: "old", key: "same" },
  }
  const after = {
    permission: { bash: { "rm *": "deny", "*": "ask" } },
    plugin: ["b", "c"],
    options: { token: "new", key: "same" },
  }
  expect(diffSettings(settings(before), settings(after))).toEqual([
    '~ permission.bash: new order ["rm *", "*"]',
    '- plugin[0]: "a"',
    '+ plugin[1]: "c"',
    '- options.token: "<secret 1>"',
    '+ options.token: "<secret 3>"',
  ])
})
