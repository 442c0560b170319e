// Starts the built plugin as 1.x does, reads the skills that it hands over, and exits like a short `opencode run`.
// The scenarios that need hundreds of starts, or exact control of them, use this in the place of a host.
import { readFileSync } from "node:fs"
import { basename, dirname } from "node:path"

const { default: plugin } = await import(process.argv[2])
const notices = []
const showToast = async ({ body }) => notices.push(body.message)
const hooks = await plugin.server({ directory: process.cwd(), client: { tui: { showToast } } })
const config: any = {}
await hooks.config?.(config)
await hooks["chat.message"]?.({ sessionID: "s" }, { message: {}, parts: [] })
await hooks["chat.params"]?.({ sessionID: "s", message: {} }, {})
const files = (config.skills?.paths ?? []).flatMap((cwd) => [
  ...new Bun.Glob("**/SKILL.md").scanSync({ cwd, absolute: true, dot: true }),
])
const bodyOf = (file) => readFileSync(file, "utf8").split("---\n")[2].trim()
const skills = Object.fromEntries(files.map((file) => [basename(dirname(file)), bodyOf(file)]))
await hooks.dispose?.()
await Bun.sleep(20)
await Bun.write(Bun.stdout, JSON.stringify({ skills, notices: notices.join("\n") }))
process.exit()
