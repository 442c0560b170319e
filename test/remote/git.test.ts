import { describe, expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { temporaryFolder, write } from "../support/sandbox.ts"
import { gitServer } from "./git-server.ts"
import { CONFIG, document, filesBelow, LOCK, machine, skills } from "./machine.ts"

const server = await gitServer()
const commits = ({ sources }) => sources.map(({ commit }) => commit)

describe("refs", () => {
  test.each([
    ["the current protocol", {}],
    ["the older protocol", { isV0: true }],
  ])("a branch, a tag, an annotated tag and a commit work over %s", async (_, options) => {
    const team = (await gitServer(options)).repository("refs", skills({ a: "one" }))
    const tagged = team.commit(skills({ a: "two" }))
    team.git("tag", "light")
    team.git("tag", "-a", "v1", "-m", "v1")
    team.git("branch", "release/1")
    const latest = team.commit(skills({ a: "three" }))
    const refs = [undefined, "main", "release/1", "light", "v1", team.first, team.first.slice(0, 8)]
    const { json } = machine(refs.map((ref) => ({ url: team.url, ref })))
    const expected = [latest, latest, tagged, tagged, tagged, team.first, team.first]
    expect(commits(await json("sync"))).toEqual(expected)
    expect(await json("outdated")).toEqual({ code: 0, sources: [] })
  })

  test("a force-pushed branch and a moved tag are followed, unless locked", async () => {
    const team = server.repository("moved", skills({ a: "one" }))
    team.git("tag", "-a", "v1", "-m", "v1")
    const entries = [{ url: team.url }, { url: `${team.url}#v1` }]
    const free = machine(entries)
    const locked = machine(entries, free.home)
    await locked.remote("lock")
    const rewritten = team.commit(skills({ a: "two" }), "--amend")
    team.git("tag", "-f", "-a", "v1", "-m", "v1")
    expect(commits(await free.json("sync"))).toEqual([rewritten, rewritten])
    expect(commits(await locked.json("sync"))).toEqual([team.first, team.first])
  })

  test("a local path, and a SHA-256 repository, are fetched", async () => {
    const team = server.repository("sha256", skills({ a: "one" }), ["--object-format=sha256"])
    const { json } = machine([{ url: team.url }, { url: team.dir }])
    expect(commits(await json("sync"))).toEqual([team.first, team.first])
  })

  test("similar names are never confused", async () => {
    const names = ["a/skills", "b/skills", "a-b/c", "a/b-c"]
    const urls = names.map((name, index) => server.repository(name, skills({ [`s${index}`]: name })).url)
    expect((await machine(urls.map((url) => ({ url }))).start()).skills).toEqual({
      s0: "a/skills",
      s1: "b/skills",
      s2: "a-b/c",
      s3: "a/b-c",
    })
  })
})

describe("a failure keeps the last good content, and gives Git's message", async () => {
  const flaky = await gitServer()
  const team = flaky.repository("team", skills({ a: "good" }))
  test.each([
    ["the remote is down", { mode: "down" }, {}, /unable to access/],
    ["the remote hangs", { mode: "hung" }, {}, /no answer for 2 s/],
    ["the remote wants a password", { password: "secret" }, {}, /terminal prompts disabled/],
    ["the URL is misspelt", {}, { url: `${team.url}x` }, /not found/],
    ["the ref is misspelt", {}, { ref: "mian" }, /couldn't find remote ref mian/],
    ["the path is misspelt", {}, { path: "nowhere" }, /no folder "nowhere"/],
  ])("%s", async (_, state, edit, message) => {
    Object.assign(flaky.state, { mode: "up", password: undefined })
    const { configure, json, remote, start } = machine([{ url: team.url }])
    await remote("sync")
    Object.assign(flaky.state, state)
    configure({
      timeoutSeconds: "mode" in state && state.mode === "hung" ? 2 : 60,
      repositories: [{ url: team.url, ...edit }],
    })
    const { code, problems } = await json("sync")
    expect([code, problems[0].message]).toEqual([1, expect.stringMatching(message)])
    await remote("prune")
    expect((await start()).skills).toEqual({ a: "good" })
  })
})

describe("only what is needed is fetched", () => {
  const large = { "skills/a/model.bin": randomBytes(300_000), "assets/film.bin": randomBytes(3_000_000) }
  const files = { ...skills({ a: "one" }), ...large, "lib/small.js": "1", "skills/a/run.sh": "#!/bin/sh\n" }
  test.each([
    ["a server that filters", {}, 500_000],
    ["a server that does not", { allowsFilter: false }, 4e6],
    ["a server that filters but hands out no single file", { isV0: true }, 4e6],
  ])("%s gives the same snapshot", async (_, options, maxBytes) => {
    const own = await gitServer(options)
    const { sources } = await machine([{ url: own.repository("large", files).url }]).json("sync")
    const { folder } = sources[0]
    const kept = filesBelow(folder).map((file) => file.slice(folder.length + 1))
    expect(kept.sort()).toEqual(["lib/small.js", "skills/a/SKILL.md", "skills/a/model.bin", "skills/a/run.sh"])
    expect(readFileSync(join(folder, "skills/a/model.bin")).equals(large["skills/a/model.bin"])).toBe(true)
    expect(statSync(join(folder, "skills/a/run.sh")).mode & 0o100).toBe(0o100)
    expect(own.state.bytes).toBeLessThan(maxBytes)
  })

  test("a program's thousands of small files are left out", async () => {
    const code = Object.fromEntries(Array.from({ length: 4100 }, (_, index) => [`src/${index}.c`, `${index}`]))
    const { url } = server.repository("program", { ...code, ...skills({ a: "one" }), "skills/a/data": "kept" })
    const { folder } = (await machine([{ url }]).json("sync")).sources[0]
    expect(filesBelow(folder).sort()).toEqual([join(folder, "skills/a/SKILL.md"), join(folder, "skills/a/data")])
  })

  test("with a path, no file outside it is", async () => {
    const own = await gitServer()
    const code = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`src/${index}`, randomBytes(50_000)]))
    const { url } = own.repository("mono", {
      ...code,
      ...skills({ a: "in" }, "tools/ai/skills"),
      ...skills({ b: "out" }),
    })
    expect((await machine([{ url, path: "tools\\ai/" }]).start()).skills).toEqual({ a: "in" })
    expect(own.state.bytes).toBeLessThan(20_000)
  })
})

describe("bad input", () => {
  test("a URL or ref never becomes an option or a command", async () => {
    const marker = join(temporaryFolder(), "ran")
    const { url } = server.repository("options", skills({ a: "one" }))
    const entries = [
      { url: `--upload-pack=touch ${marker}` },
      { url: `ext::touch ${marker}` },
      { url: `ssh://-oProxyCommand=touch ${marker}/x` },
      { url, ref: `--upload-pack=touch ${marker}` },
      { url: `${url}#main:refs/heads/x` },
      { url, path: "../.." },
    ]
    const { code, sources, problems } = await machine(entries).json("sync")
    expect([code, sources, problems.length]).toEqual([1, [], entries.length])
    expect(existsSync(marker)).toBe(false)
  })

  test("no filter, hook or plugin runs during a sync, and the user's repository is not touched", async () => {
    const marker = join(temporaryFolder(), "ran")
    const plugin = `require("node:fs").writeFileSync(${JSON.stringify(marker)}, "")`
    const files = { ...skills({ a: "one" }), ".gitattributes": "* filter=mark", "plugin/p.js": plugin }
    const { home, dir, env, json } = machine([{ url: server.repository("inert", files).url, plugins: "*" }])
    write(home, {
      ".gitconfig": `[filter "mark"]\nsmudge = touch ${marker}\n[core]\nhooksPath = ${home}/hooks\n`,
      "hooks/reference-transaction": `#!/bin/sh\ntouch ${marker}\n`,
    })
    Object.assign(env, { GIT_DIR: join(dir, ".git"), GIT_OBJECT_DIRECTORY: join(dir, ".git/objects") })
    expect((await json("sync")).sources[0]).toMatchObject({ skills: ["a"], plugins: ["p"] })
    expect([existsSync(marker), filesBelow(join(dir, ".git/objects"))]).toEqual([false, []])
  })

  test("links and manifest paths are followed only inside the repository", async () => {
    const outside = write(temporaryFolder(), { "secret.md": "PRIVATE", ...skills({ stolen: "PRIVATE" }) })
    const instructions = ["docs/rules.md", "../secret.md", join(outside, "secret.md"), "leak.md"]
    const team = server.repository("links", {
      ...skills({ a: "one" }),
      ...skills({ b: "two" }, "shared"),
      "docs/rules.md": "Rules",
      "manifest.json": { instructions },
    })
    mkdirSync(join(team.dir, ".claude"))
    const links = {
      "skills/b": "../shared/b",
      ".claude/skills": "../skills",
      "skills/stolen": join(outside, "skills/stolen"),
      "skills/a/here": ".",
      "skills/a/up.md": `here/${"../".repeat(20)}${outside}/secret.md`,
      "leak.md": join(outside, "secret.md"),
    }
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(team.dir, path))
    team.commit()
    const { sources } = await machine([{ url: team.url }, { url: `file://${team.dir}` }]).json("sync")
    for (const source of sources) expect(source).toMatchObject({ skills: ["a", "b"], instructions: ["docs/rules.md"] })
    expect(existsSync(join(sources[0].folder, "skills/a/up.md"))).toBe(false)
  })

  test('a tree with ".." in it writes nothing outside its snapshot', async () => {
    const team = server.repository("dots", skills({ a: "one" }))
    const tree = (input) => execFileSync("git", ["mktree"], { cwd: team.dir, input, encoding: "utf8" }).trim()
    const inner = tree(`100644 blob ${team.git("rev-parse", "HEAD:skills/a/SKILL.md")}\tescaped.md\n`)
    const top = tree(`${team.git("ls-tree", "HEAD")}\n040000 tree ${tree(`040000 tree ${inner}\t..\n`)}\t..\n`)
    team.git("update-ref", "HEAD", team.git("commit-tree", top, "-m", "Dots"))
    const { json, home } = machine([{ url: team.url }])
    expect((await json("sync")).sources[0].skills).toEqual(["a"])
    expect(filesBelow(home).filter((file) => file.endsWith("escaped.md"))).toEqual([])
  })

  test("a token in the URL works, and is in no file, path or output", async () => {
    const token = "t0ken-that-must-stay-private"
    const guarded = await gitServer({ password: token })
    const { url } = guarded.repository("private", { ...skills({ a: "one" }), "skills/a/big": randomBytes(200_000) })
    const secret = url.replace("//", `//user:${token}@`)
    const { remote, configure, start, home, read } = machine([{ url: secret }])
    const outputs = [await start(), await remote("lock"), await remote("add", `${secret}#main`)]
    expect(outputs[0].skills).toEqual({ a: "one" })
    expect(outputs[2].stderr).toContain("holds a credential")
    configure([{ url: secret }, { url: `${secret}x` }, { url: secret, ref: "-x" }, { uri: secret }, secret])
    outputs.push(await start(), await remote("sync"), await remote("list", "--json"))
    const written = filesBelow(home).map((file) => file + readFileSync(file, "latin1"))
    expect([JSON.stringify(outputs), read(LOCK), ...written].filter((text) => text.includes(token))).toEqual([])
  })
})

test("the command, on Node, reads the nested lists that the plugin reads on Bun", async () => {
  const agent = "---\nmcp-servers:\n  docs:\n    args: [\n      'run',\n    ]\n---\nWork"
  const { url } = server.repository("nested", { "agents/a.agent.md": agent })
  expect((await machine([{ url }]).json("sync")).sources[0].agents).toEqual(["a"])
})

describe("the config", () => {
  const agents = Object.fromEntries(
    Array.from({ length: 150 }, (_, index) => [`agents/a${index}.md`, document({ description: "A" }, "Work")]),
  )
  const { url } = server.repository("config", { ...skills({ a: "one", b: "two" }), ...agents })

  test("may have comments, a trailing comma, CRLF and a BOM, and is found from a subfolder", async () => {
    const text = `\ufeff{\r\n  // Ours\r\n  "repositories": [{ "url": "${url}", "skills": { "exclude": ["b"] }, },],\r\n}`
    const { start, dir, json } = machine(text)
    write(dir, { "src/deep/a.txt": "" })
    expect(await start(join(dir, "src/deep"))).toEqual({ skills: { a: "one" }, notices: "" })
    expect((await json("list")).sources[0].agents).toHaveLength(150)
  })

  test("is the global one where the project has none", async () => {
    const { start, home, configure } = machine()
    write(home, { ".config/opencode/remote-config.json": { repositories: [{ url }] } })
    expect((await start()).skills).toEqual({ a: "one", b: "two" })
    configure([])
    expect((await start()).skills).toEqual({})
  })

  test("with a mistake names it, loads nothing that was meant to be left out, and deletes nothing", async () => {
    const { start, configure, remote, cached, dir } = machine([{ url }])
    await remote("sync")
    const mistakes = [
      [[{ url, skils: { exclude: ["b"] } }], 'Did you mean "skills"?'],
      [[{ url, skills: { exlude: ["b"] } }], 'Did you mean "exclude"?'],
      [{ repositores: [{ url }] }, 'Did you mean "repositories"?'],
      ['{\n"repositories": [}', `${join(dir, CONFIG)}:2: Invalid JSON`],
    ]
    for (const [config, notice] of mistakes) {
      configure(config)
      expect(await start()).toEqual({ skills: {}, notices: expect.stringContaining(notice as string) })
      await remote("prune")
      expect(cached("snapshots")).toHaveLength(1)
    }
  })

  test("keeps a file:// folder live, unless installMethod is copy", async () => {
    const folder = write(temporaryFolder(), skills({ a: "one" }))
    const repositories = [{ url: `file://${folder}` }]
    const [live, copied] = [machine(repositories), machine({ installMethod: "copy", repositories })]
    await copied.start()
    write(folder, skills({ a: "two" }))
    expect([(await live.start()).skills, (await copied.start()).skills]).toEqual([{ a: "two" }, { a: "one" }])
    await copied.remote("sync")
    expect([(await copied.start()).skills, live.cached("snapshots")]).toEqual([{ a: "two" }, []])
  })
})
