import { defineCommand } from "@opencode-kit/core"
import { examine } from "../doctor/examine.ts"
import { render } from "../doctor/render.ts"
import { dirOption, projectFolder } from "../project-folder.ts"

export const doctor = defineCommand({
  summary: "Show what is installed, what each plugin loads here, and every problem. Exits 1 if one is an error.",
  options: {
    dir: dirOption,
    json: { type: "boolean", description: "Print the report as JSON" },
  },
  examples: ["opencode-kit doctor", "opencode-kit doctor --dir ~/work/shop --json"],
  async run({ dir, json }) {
    const report = await examine(projectFolder(dir))
    console.log(json ? JSON.stringify(report, null, 2) : render(report))
    return report.problems.some(({ severity }) => severity === "error") ? 1 : 0
  },
})
