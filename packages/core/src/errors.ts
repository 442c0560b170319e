/** A failure that the user can mend. Commands print its message alone, with no stack. */
export class UserError extends Error {}

/** A command line that makes no sense: exit code 2. */
export class UsageError extends UserError {}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code))
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
