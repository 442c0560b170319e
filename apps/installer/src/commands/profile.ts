import { defineCommand, formatTable, UsageError, unknownName, userFolders } from "@opencode-kit/core"
import { apply, check, init, oneAtATime, restore, secrets, unlink } from "../profile/actions.ts"

const actions = [
  { name: "check", run: check, summary: "Show how this machine differs from the profile (the default)" },
  {
    name: "apply",
    run: oneAtATime(apply),
    summary: "Back up and write the global config, and link the rest into place",
  },
  { name: "unlink", run: oneAtATime(unlink), summary: "Remove the links that apply made" },
  { name: "restore", run: oneAtATime(restore), summary: "Save the live config, then bring back the latest backup" },
  { name: "init", run: init, summary: "Start a profile from this machine's set-up, without its secrets" },
  { name: "secrets", run: secrets, summary: "Scan the profile's tracked files for secrets" },
]
const actionTable = formatTable(
  actions.map(({ name, summary }) => [name, summary]),
  "  ",
)

export const profile = defineCommand({
  summary: `Set this machine up from a profile folder.\n\nActions:\n${actionTable}`,
  positionals: ["[action]"],
  options: {
    from: {
      type: "string",
      value: "DIR",
      description: "The profile (default: this folder, else the last one applied)",
    },
    role: { type: "string", value: "ROLE", description: "The overlay to use, which apply remembers (default: plain)" },
    force: { type: "boolean", description: "Let apply drop keys, servers, providers, plugins and rules" },
    "dry-run": { type: "boolean", description: "Show the steps and write nothing" },
    json: { type: "boolean", description: "Print the result as JSON" },
  },
  examples: [
    "opencode-kit profile init --from ~/my-profile",
    "opencode-kit profile check --from ~/my-profile",
    "opencode-kit profile apply --from ~/my-profile --role beeper-client",
    "opencode-kit profile restore",
  ],
  async run({ from, role, force = false, "dry-run": dryRun = false, json }, [name = "check"]) {
    const action = actions.find((known) => known.name === name)
    if (!action)
      throw unknownName(
        "action",
        name,
        actions.map((known) => known.name),
      )
    if (from === "") throw new UsageError("--from needs a folder.")
    const { code, data, lines } = await action.run({ from, role, force, dryRun, folders: userFolders() })
    const closing = dryRun ? ["Dry run: nothing was written."] : []
    console.log(json ? JSON.stringify(data, null, 2) : [...lines, ...closing].join("\n"))
    return code
  },
})
