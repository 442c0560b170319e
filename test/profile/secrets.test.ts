import { expect, test } from "bun:test"
import { write } from "../support/sandbox.ts"
import { machine } from "./machine.ts"

// Assembled here, so that this file passes the scan.
const body = "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"
const token = ["ghp", body].join("_")

function repository(files) {
  const here = machine(files)
  here.git("init")
  here.git("add", ".")
  return here
}

test("names each hit and never prints it", async () => {
  const { profile, from } = repository({
    "skills/é b/SKILL.md": `one\r\ntwo ${token}\r\n`,
    "notes.txt": Buffer.from(`\ufeffkey ${token}`, "utf16le"),
    "staged.txt": token,
    "deep/Auth.json": "{}",
    "credential.json": "{}",
    "service.json": "{}",
    "overlays/work.json": { provider: { openrouter: { options: { apiKey: body } } } },
  })
  write(from, { "staged.txt": "clean now" })
  const [plain, json] = await Promise.all([profile("secrets"), profile("secrets", "--json")])
  expect([plain.code, json.code]).toEqual([1, 1])
  expect(plain.stdout.split("\n").slice(0, -2)).toEqual([
    "credential.json: a credential file, which must not be tracked",
    "deep/Auth.json: a credential file, which must not be tracked",
    "notes.txt:1: a secret, by secretlint's github rule",
    "overlays/work.json:5: a literal credential at provider.openrouter.options.apiKey",
    "service.json: a credential file, which must not be tracked",
    "skills/é b/SKILL.md:2: a secret, by secretlint's github rule",
    "staged.txt:1: a secret, by secretlint's github rule, in Git's index",
  ])
  expect(JSON.stringify([plain, json])).not.toContain(body.slice(0, 8))
})

test("passes references, placeholders, exempted lines and untracked files", async () => {
  const provider = { a: { options: { apiKey: "{env:A_KEY_OF_2027_AND_ON}" } }, b: { options: { apiKey: "ollama" } } }
  const { profile, from } = repository({
    "opencode.base.json": { provider },
    "service.json.example": `${token} // secretlint-disable-line`,
  })
  write(from, { "auth.json": token })
  expect(await profile("secrets")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("0 findings in 2 tracked"),
  })
})

test("does not pass a folder of which it scanned nothing", async () => {
  const { profile, git } = machine()
  expect(await profile("secrets")).toMatchObject({ code: 1, stderr: expect.stringContaining("not a git repository") })
  git("init")
  expect(await profile("secrets")).toMatchObject({ code: 1, stderr: expect.stringContaining("git add") })
})
