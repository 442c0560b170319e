import { expect, test } from "bun:test"
import { skillFiles } from "@opencode-kit/skills/kit"
import { hosts } from "../support/host.ts"

test.each(hosts)("$name lists the six skills and loads them", async (host) => {
  const files = Object.fromEntries(Object.entries(skillFiles).map(([path, text]) => [`.opencode/skills/${path}`, text]))
  const project = await host.open({ files })
  const { first, results } = await project.prompt("hello", [host.call.skill("pdf"), host.call.skill("beeper"), "done"])
  const offered = first.all + first.describe("skill")
  for (const text of Object.values(skillFiles))
    expect(offered.replaceAll("&apos;", "'").replaceAll("&#39;", "'")).toContain(/^description: (.*)/m.exec(text)[1])
  expect(results[0]).toContain("pdftotext -layout")
  expect(results[1]).toContain("The user confirms every message before it is sent")
})
