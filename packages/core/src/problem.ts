import { messageOf, UserError } from "./errors.ts"

/** An `error` cost the user something that they asked for; a `note` explains a choice made for them. */
export interface Problem {
  severity: "error" | "note"
  file: string
  line?: number
  message: string
  remedy: string
}

/** Thrown by readers of one file, for the loader to record with `problemFrom`. */
export class FileError extends UserError {
  readonly problem: Problem

  constructor(problem: Omit<Problem, "severity">) {
    super(formatProblem(problem))
    this.problem = { severity: "error", ...problem }
  }
}

export function problemFrom(error: unknown, file: string): Problem {
  if (error instanceof FileError) return error.problem
  return { severity: "error", file, message: messageOf(error), remedy: "Check that the file can be read." }
}

export function formatProblem({ file, line, message, remedy }: Omit<Problem, "severity">): string {
  return `${file}${line ? `:${line}` : ""}: ${message.replace(/\.$/, "")}. ${remedy}`
}
