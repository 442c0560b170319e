import { basename } from "node:path"
import type { Skill } from "../catalog/catalog.ts"
import type { Fields } from "./fields.ts"
import { readToolList } from "./tools.ts"

/** Named by its front matter, or else by the definition. */
export function readSkill(fields: Fields): Skill {
  const { name, file, dialect } = fields.definition
  const isForModel = !fields.flag("disable-model-invocation")
  const allowsAll = fields.list("allowed-tools")?.includes("*")
  const skill: Skill = {
    name: fields.text("name") ?? name,
    file,
    description: fields.text("description") ?? /\S.{0,200}/.exec(fields.body)?.[0].replace(/^#+\s*/, "") ?? name,
    body: fields.body,
    isRegular:
      fields.isStrict &&
      fields.hasExactText("name") &&
      fields.hasExactText("description") &&
      basename(file) === "SKILL.md",
    isForModel,
    isForUser: fields.flag("user-invocable") ?? (dialect === "copilot" || !isForModel),
    allowedTools: allowsAll ? [{ action: "*", resource: "*", effect: "allow" }] : readToolList(fields, "allowed-tools"),
  }
  fields.noteUnused()
  return skill
}
