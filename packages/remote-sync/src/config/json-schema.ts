// `bun run schema` writes the file that editors validate remote-config.json with.
import { toJsonSchema } from "@valibot/to-json-schema"
import { Settings } from "./schema.ts"

export const jsonSchema = {
  title: "remote-config.json",
  allowComments: true,
  allowTrailingCommas: true,
  ...toJsonSchema(Settings),
}

if (import.meta.main) await Bun.write("remote-config.schema.json", `${JSON.stringify(jsonSchema, null, 2)}\n`)
