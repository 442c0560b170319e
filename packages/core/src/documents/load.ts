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
    if (text !== undefined && /\S/.test(text)) return read(new Fields({ name, file, dialect, text }, problems))
    if (text !== undefined)
      problems.push({ severity: "note", file, message: "The file is empty", remedy: "Fill or delete it." })
    return undefined
  } catch (error) {
    problems.push(problemFrom(error, file))
    return undefined
  }
}
