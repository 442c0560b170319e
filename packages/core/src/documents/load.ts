import { type Problem, problemFrom } from "../problem.ts"
import { readText } from "../text-file.ts"
import { type Definition, Fields } from "./fields.ts"

/** Reads one Markdown file with `read`. A bad file becomes a Problem and costs only itself. */
export function loadDefinition<Item>(
  { name, file, dialect }: Omit<Definition, "text">,
  read: (fields: Fields) => Item | undefined,
  problems: Problem[],
): Item | undefined {
  try {
    const text = readText(file)
    return text === undefined ? undefined : read(new Fields({ name, file, dialect, text }, problems))
  } catch (error) {
    problems.push(problemFrom(error, file))
    return undefined
  }
}
