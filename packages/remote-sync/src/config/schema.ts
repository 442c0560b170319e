import * as v from "valibot"

export const KINDS = ["skills", "agents", "commands", "instructions", "plugins"] as const
export type Kind = (typeof KINDS)[number]

function described<Schema extends v.GenericSchema>(schema: Schema, text: string) {
  return v.optional(v.pipe(schema, v.description(text)))
}

const names = v.array(v.string())

export const Filter = v.union([
  v.literal("*"),
  names,
  v.strictObject({ include: v.optional(names), exclude: v.optional(names) }),
])
export type Filter = v.InferOutput<typeof Filter>

export const Entry = v.strictObject({
  url: v.pipe(v.string(), v.description("A Git URL or path, owner/repo[#ref], a GitHub tree URL, or file://<folder>")),
  ref: described(v.string(), "A branch, tag or commit. Default: the default branch"),
  path: described(v.string(), "The folder inside the repository to use as its root"),
  skills: described(Filter, "The skills to load. Default: all"),
  agents: described(Filter, "The agents to load. Default: all"),
  commands: described(Filter, "The commands to load. Default: all"),
  instructions: described(Filter, "The instructions to load. Default: all"),
  plugins: described(Filter, "The plugins that may run. Default: none"),
  shell: described(v.boolean(), "Whether !`…` in a command runs. Default: false"),
})
export type Entry = v.InferOutput<typeof Entry>

export const Settings = v.strictObject({
  $schema: v.optional(v.string()),
  installMethod: described(v.picklist(["link", "copy"]), "Whether a file:// folder is live (link) or snapshotted"),
  sync: described(v.picklist(["background", "blocking"]), "Whether a start waits for the refresh. Default: background"),
  refreshSeconds: described(
    v.pipe(v.number(), v.minValue(0)),
    "The least time between two refreshes. Default: 60, or 0 if sync is blocking",
  ),
  timeoutSeconds: described(
    v.pipe(v.number(), v.minValue(1), v.maxValue(3600)),
    "The longest that a start waits, and that a remote may stay silent. Default: 15",
  ),
  repositories: described(v.array(Entry), "The sources. Of two items with one name, the earlier source's wins"),
})
export type Settings = v.InferOutput<typeof Settings>
