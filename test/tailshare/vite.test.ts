import { expect, test } from "bun:test"
import { spawn } from "node:child_process"
import { dirname, join } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { atEnd, isolatedEnv, temporaryFolder, until, write } from "../support/sandbox.ts"
import { app, machine } from "./machine.ts"
import { NAME } from "./stand-in.ts"

const ALLOWED = { __VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS: NAME }

async function startVite(env, ...args) {
  const root = write(temporaryFolder(), {
    "index.html": '<link rel="icon" href="/logo.svg"><script type="module" src="/main.js"></script>',
    "main.js": 'console.log("first")\nimport.meta.hot.accept()\n',
    "public/logo.svg": "<svg/>",
  })
  const { port, stop } = app()
  await stop()
  const vite = join(dirname(require.resolve("vite/package.json")), "bin", "vite.js")
  const child = spawn("node", [vite, "--port", String(port), "--strictPort", ...args], {
    cwd: root,
    env: { ...isolatedEnv(), ...env },
  })
  atEnd(() => child.kill("SIGKILL"))
  let output = ""
  child.stdout.on("data", (chunk) => (output += chunk))
  await until(() => stripVTControlCharacters(output).includes(`localhost:${port}`), 60_000)
  // The first page is slow on a busy machine, and a slow server is given the benefit of the doubt.
  await fetch(`http://localhost:${port}/`)
  return { root, port }
}

test.concurrent.each([
  ["at the root", [], []],
  ["under its base path", ["--base", "/app/"], ["--path", "/app"]],
])("a Vite app %s serves its page, its assets and hot reload through the link", async (_, viteArgs, shareArgs) => {
  const { root, port } = await startVite(ALLOWED, ...viteArgs)
  const { run, tailscale } = machine()
  const { stdout, stderr } = await run("share", port, ...shareArgs)
  expect(stderr).toBe("")
  const link = stdout.trim()
  const get = async (path) => (await tailscale.fetch(new URL(path, link))).text()

  const paths = [...(await get(link)).matchAll(/(?:src|href)="(.*?)"/g)].map(([, path]) => path)
  const [client, logo, main] = await Promise.all(paths.map(get))
  expect(logo).toBe("<svg/>")
  expect(main).toContain('"first"')

  const socket = await tailscale.webSocket(`${link}?token=${/wsToken = "(.*?)"/.exec(client)[1]}`, "vite-hmr")
  const types = []
  socket.onmessage = ({ data }) => types.push(JSON.parse(data).type)
  await until(() => types.includes("connected"))
  // The watcher may not be ready for the first edit.
  await until(async () => {
    write(root, { "main.js": 'console.log("second")\nimport.meta.hot.accept()\n' })
    await Bun.sleep(200)
    return types.includes("update")
  })
  expect(await get(paths[2])).toContain('"second"')
  socket.close()
})

test.concurrent("a Vite that refuses the tailnet name is met with the fix", async () => {
  const { run, tailscale } = machine()
  const { stdout, stderr } = await run("share", (await startVite({})).port)
  expect(stderr).toContain(`__VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS=${NAME}`)
  expect((await tailscale.fetch(stdout)).status).toBe(403)
})
