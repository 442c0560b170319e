import { describe, expect, test } from "bun:test"
import { app, machine } from "./machine.ts"
import { NAME, serving } from "./stand-in.ts"

const { port } = app()
const FOREIGN = "http://127.0.0.1:9"

describe("unshare", () => {
  test("removes its own mounts, one at a time, by port or by path", async () => {
    const config = serving({ "443/": FOREIGN, "443/theirs": `http://localhost:${port}` })
    const { run, tailscale } = machine({ config })
    for (const options of [[], ["--path", "/a"], ["--path", "/b"]]) await run("share", port, ...options)
    tailscale.set({ races: 1 })
    expect(await run("unshare", "/a/")).toEqual({ code: 0, stdout: `Removed https://${NAME}/a/\n`, stderr: "" })
    expect((await run("unshare", port)).stdout).toBe(`Removed https://${NAME}/b/\nRemoved https://${NAME}:8443/\n`)
    expect(tailscale.config()).toEqual(config)
    expect(await run("unshare", "/a")).toMatchObject({ code: 1, stderr: expect.stringContaining("Nothing is shared") })
  })

  test("takes --force for someone else's mapping, and removes just that one", async () => {
    const kept = { "443/b": FOREIGN, "8443/": FOREIGN, "8443/b": FOREIGN }
    const { run, tailscale } = machine({ config: serving({ "443/": FOREIGN, "443/a/": FOREIGN, ...kept }) })
    expect(await run("unshare", "/")).toMatchObject({ code: 1, stderr: expect.stringContaining("--force") })
    expect(await run("unshare", "/b", "--force")).toMatchObject({ code: 1, stderr: expect.stringContaining("--port") })
    for (const path of ["/", "/a"]) expect((await run("unshare", path, "--force")).code).toBe(0)
    expect(tailscale.config()).toEqual(serving(kept))
  })

  test("does not take a mapping that has replaced its own for its own", async () => {
    const { run, tailscale } = machine()
    await run("share", port, "--path", "/a")
    tailscale.setConfig(serving({ "443/a": FOREIGN }))
    expect((await run("unshare", "/a")).code).toBe(1)
    expect(tailscale.config()).toEqual(serving({ "443/a": FOREIGN }))
  })

  test("leaves a port that has since been funnelled, even with --force, and says that it is public", async () => {
    const { run, tailscale, changes } = machine()
    await run("share", port)
    tailscale.setConfig(serving({ "8443/": `http://localhost:${port}` }, { funnel: [8443] }))
    const { code, stderr } = await run("unshare", port, "--force")
    expect([code, changes().length]).toEqual([1, 1])
    expect(stderr).toContain("tailscale serve --yes --https=8443 --set-path=/ off")
    expect((await run("share", port)).stderr).toContain(`https://${NAME}:8443/ is public`)
  })

  test("names the missing operator right, and can finish later", async () => {
    const { run, tailscale } = machine()
    await run("share", port)
    tailscale.set({ isOperator: false })
    expect(await run("unshare", port)).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining("--operator") })
    tailscale.set({ isOperator: true })
    expect((await run("unshare", port)).code).toBe(0)
  })
})

test("prune removes its own mappings whose server is gone", async () => {
  const [gone, ipv6] = [app(), app({ hostname: "::1" })]
  const { run, tailscale } = machine({ config: serving({ "443/x": `http://localhost:${gone.port}` }) })
  for (const local of [port, ipv6.port]) await run("share", local)
  const before = tailscale.config()
  await run("share", gone.port)
  await gone.stop()
  expect(await run("prune")).toEqual({ code: 0, stdout: `Removed https://${NAME}:8444/\n`, stderr: "" })
  expect(tailscale.config()).toEqual(before)
})

test("list passes Tailscale's own status on, unless it is stopped", async () => {
  const config = serving({ "8443/": FOREIGN })
  const { run, tailscale } = machine({ config })
  expect((await run("list")).stdout).toBe(`https://${NAME}:8443 (tailnet only)\n|-- / proxy ${FOREIGN}\n`)
  expect(JSON.parse((await run("list", "--json")).stdout)).toEqual(config)
  tailscale.set({ backend: "Stopped" })
  expect(await run("list")).toMatchObject({ code: 2, stdout: "" })
})

describe("check", () => {
  const peers = [
    { name: "phone.tail0000.ts.net", address: "100.70.1.3" },
    { name: "lent.tail1111.ts.net", address: "fd7a:115c:a1e0::4" },
  ]
  const { run } = machine({ peers, config: serving({ "443/": FOREIGN, "8443/": FOREIGN }, { funnel: [443] }) })

  test.each([
    [`https://${NAME.toUpperCase()}.:8443/a`, 0, "tailnet"],
    ["phone:3000", 0, "tailnet"],
    ["http://100.70.1.3", 0, "tailnet"],
    ["http://[fd7a:115c:a1e0::4]/", 0, "tailnet"],
    ["localhost:3000", 1, "loopback"],
    ["http://[::1]:3000", 1, "loopback"],
    [`https://${NAME}/`, 2, "public"],
    ["https://other.tail2222.ts.net", 2, "other"],
    ["http://100.70.9.9", 2, "other"],
    [`https://${NAME}@example.org`, 2, "other"],
  ])("%s exits %d", async (url, code, word) => {
    expect(await run("check", url)).toEqual({ code, stdout: `${word}\n`, stderr: "" })
  })
})
