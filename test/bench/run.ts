// Usage: bun run bench [name...]. Each `<name>.bench.ts` beside this file yields Figures from its default export.
import { cpus } from "node:os"
import type { Figure } from "./measure.ts"

const wanted = process.argv.slice(2)
const names = [...new Bun.Glob("*.bench.ts").scanSync(import.meta.dir)].map((file) => file.split(".")[0]).sort()

console.log(`${cpus().length} × ${cpus()[0].model}, ${process.platform}, Bun ${Bun.version}`)
for (const name of wanted.length > 0 ? wanted : names) {
  console.log(`\n### ${name}\n\n| Measure | Result | Goal | Detail |\n|---|---|---|---|`)
  const { default: figures } = await import(`./${name}.bench.ts`)
  for await (const figure of figures()) console.log(row(figure))
}
process.exit(0)

function row({ name, value, unit, atMost, atLeast, detail = "" }: Figure) {
  const amount = (number) => `${Number(number.toPrecision(3))}${/^[×%]$/.test(unit) ? "" : " "}${unit}`
  const goal = atMost !== undefined ? `≤ ${amount(atMost)}` : atLeast !== undefined ? `≥ ${amount(atLeast)}` : ""
  const isMissed = value > (atMost ?? Infinity) || value < (atLeast ?? -Infinity)
  return `| ${name} | ${amount(value)} | ${goal}${isMissed ? " (missed)" : ""} | ${detail} |`
}
