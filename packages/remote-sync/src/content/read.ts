import type { Problem, SkillTree } from "@opencode-kit/core"
import type { Content } from "./content.ts"
import { readDefinition } from "./definition.ts"
import { filesIn } from "./files.ts"
import { findPlaces, rootPlace } from "./layout.ts"
import { manifestInstructions } from "./manifest.ts"
import { settleNames } from "./names.ts"
import { findPlugins } from "./plugins.ts"

/** Everything in a snapshot or a live folder. Nothing in it is run. */
export function readContent(root: string): Content {
  const problems: Problem[] = []
  const skillTrees: SkillTree[] = []
  const { places, bundles } = findPlaces(root, problems)
  const usual = places.flatMap((place) => filesIn(place, root, skillTrees, problems))
  if (usual.length === 0) skillTrees.length = 0
  const found = usual.length > 0 ? usual : filesIn(rootPlace(root), root, skillTrees, problems)
  const documents = settleNames(found.map((each) => readDefinition(each, root)))
  // A scoped instruction keeps its scope when the manifest lists it too.
  const known = new Set(found.filter(({ place }) => place.kind === "instructions").map(({ file }) => file))
  const listed = manifestInstructions(root, problems).filter(({ value }) => !value || !known.has(value.file))
  const items = [...listed, ...documents, ...findPlugins(root, bundles, problems)]
  // Places overlap, so one bad link may be met twice.
  const distinct = new Map(problems.map((problem) => [`${problem.file} ${problem.message}`, problem]))
  return { root, items, skillTrees, problems: [...distinct.values()] }
}
