type Arguments = Record<string, unknown>

/** Arguments that widen a call's reach, and that the model may have left out. */
const OPTIONAL = new Map([
  ["bash", "workdir"],
  ["glob", "path"],
  ["grep", "path"],
])

/**
 * 1.x has no hook between the last plugin and the tool, and a later plugin may still rewrite the arguments in place.
 * From now on each new value has to pass `check`, which throws into that plugin and so stops the call.
 */
export function holdArguments(tool: string, args: Arguments, check: (args: Arguments) => void): void {
  function hold(key: string, value: unknown, enumerable: boolean): void {
    const set = (next: unknown): void => {
      if (next !== value) check({ ...args, [key]: next })
      hold(key, next, true)
    }
    Object.defineProperty(args, key, { configurable: true, enumerable, get: () => value, set })
  }

  for (const [key, value] of Object.entries(args)) hold(key, value, true)
  const optional = OPTIONAL.get(tool)
  if (optional && !(optional in args)) hold(optional, undefined, false)
}
