import type { Settings, Value } from "./settings.ts"

export interface Secret {
  text: string
  /** The keys that lead to it, then the flag or query parameter that it belongs to, if any. */
  path: string[]
  /** False for a header or environment value whose name does not speak of a secret. */
  isCredential: boolean
}

/** Gives what stands in a secret's place. */
export type Replace = (secret: Secret) => string

type Position = "ordinary" | "variable" | "credential"

// These two match a path joined by line breaks.
/** Objects whose keys are names that the user chose, so an MCP server may be called "auth" or "env". */
const NAMED = /^(?:mcp(?:\nservers)?|providers?(?:\n.*\nmodels)?|agents?|mode|commands?|lsp|formatter|references?)$/
/** Objects whose keys are patterns and actions, such as "*.key": "deny". */
const RULES = /^(?:(?:agents?|mode)\n.*\n)?(?:permissions?|tools|keybinds)$/
const VARIABLES = /(?:headers?|^env|environment|^env_?vars)$/i
const CREDENTIAL =
  /(?:keys?|tokens?|secrets?|passw(?:or)?ds?|passphrase|credentials?|authorization|cookies?|signature)$|(?:^|_)(?:auth|bearer|dsn|jwt|key_id|pass|pat|pwd|sig)$/
const REFERENCE = /\{(?:env|file):[^{}]+\}/g
const URL_USER = /(?<=:\/\/)[^\s/?#"\\]+(?=@)/g
const URL_PARAMETER = /([?&;#])([\w.-]{1,100})=([^\s&;#"'\\]+)/g
const INLINE_ARGUMENT = /(?<=^|\s)(--?[\w-]{1,100}[= ]|\w{1,100}=)("[^"]*"|'[^']*'|[^\s-]\S*)/g

/** Replaces whatever stands where secrets are kept, whether or not it looks like one. */
export function redact(settings: Settings, replace: Replace): Settings {
  function visitObject(object: Settings, path: string[], position: Position): Settings {
    const hasNames = NAMED.test(path.join("\n"))
    const visitEntry = (key: string, value: Value): Value => {
      const here = [...path, key]
      if (hasNames && value instanceof Map) return visitObject(value, here, position)
      if (RULES.test(here.join("\n"))) return value
      // Counts, such as maxTokens.
      if (position === "ordinary" && typeof value === "number" && /tokens$/i.test(key)) return value
      if (position === "credential" || isCredentialName(key)) return visit(value, here, "credential")
      // A provider's "env" lists the names of variables.
      const isNameList = key === "env" && Array.isArray(value)
      return visit(value, here, VARIABLES.test(key) && !isNameList ? "variable" : position)
    }
    return new Map([...object].map(([key, value]) => [key, visitEntry(key, value)]))
  }

  function visit(value: Value, path: string[], position: Position): Value {
    if (value instanceof Map) return visitObject(value, path, position)
    if (Array.isArray(value)) {
      return value.map((item, index) =>
        typeof item === "string" && position === "ordinary"
          ? redactArgument(item, value[index - 1], path, replace)
          : visit(item, path, position),
      )
    }
    if (typeof value !== "string" && typeof value !== "number") return value
    if (position !== "ordinary") return hide(String(value), path, position === "credential", replace)
    if (typeof value === "number") return value
    return path.at(-1) === "command" ? redactCommandLine(value, path, replace) : redactUrls(value, path, replace)
  }

  return visitObject(settings, [], "ordinary")
}

/** Also safe on JSON text, which reaches the URLs in keys and rules. */
export function redactUrls(text: string, path: string[], replace: Replace): string {
  if (!text.includes("://")) return text
  return text
    .replace(URL_USER, (user, offset: number) => {
      const isLoginName = !user.includes(":") && text.endsWith("ssh://", offset)
      return isLoginName ? user : hide(user, [...path, "credentials"], true, replace)
    })
    .replace(URL_PARAMETER, (parameter, separator: string, name: string, value: string) =>
      isCredentialName(name) ? `${separator}${name}=${hide(value, [...path, name], true, replace)}` : parameter,
    )
}

function redactArgument(argument: string, previous: Value | undefined, path: string[], replace: Replace): string {
  const flag = typeof previous === "string" && /^--?[\w-]+$/.test(previous) ? previous : ""
  if (isCredentialName(flag) && !argument.startsWith("-")) return hide(argument, [...path, flag], true, replace)
  const isHeader = /^(?:-H|--headers?)$/.test(flag) || /^--headers?=/.test(argument)
  const pair = isHeader ? /^((?:--headers?=)?([\w-]+)(?:: *|=))(.*)$/s : /^((?:--env=)?(\w+)=)(.*)$/s
  const [, prefix, name, value] = pair.exec(argument) ?? []
  if (name === undefined || value === undefined) return redactCommandLine(argument, path, replace)
  const isShellLine = /\s/.test(value) && !isHeader && !/^(?:-e|--env)$/.test(flag) && !isCredentialName(name)
  if (isShellLine) return redactCommandLine(argument, path, replace)
  return prefix + hide(value, [...path, name], isCredentialName(name), replace)
}

function redactCommandLine(line: string, path: string[], replace: Replace): string {
  const redacted = line.replace(INLINE_ARGUMENT, (argument, prefix: string, word: string) => {
    const name = prefix.slice(0, -1)
    if (!isCredentialName(name) && !/^(?:\w+|-e|--env|-H|--headers?)$/.test(name)) return argument
    const quote = /^(["']).*\1$/s.exec(word)?.[1] ?? ""
    const value = quote ? word.slice(1, -1) : word
    // The shell that runs this line fills these in, perhaps on another machine.
    if (/^\$\w+$/.test(value) || (name === "PATH" && value.includes("$"))) return argument
    const hidden =
      name.startsWith("-") && !isCredentialName(name)
        ? redactArgument(value, name, path, replace)
        : hide(value, [...path, name], isCredentialName(name), replace)
    return prefix + quote + hidden + quote
  })
  return redactUrls(redacted, path, replace)
}

function hide(text: string, path: string[], isCredential: boolean, replace: Replace): string {
  const literal = text.replace(REFERENCE, "")
  const holdsNothing =
    literal === text ? /^\**$/.test(text) : /^(?:bearer|basic|token|git|oauth2|x-access-token)?\W*$/i.test(literal)
  return holdsNothing ? text : replace({ text, path, isCredential })
}

function isCredentialName(name: string): boolean {
  const words = toWords(name)
  return CREDENTIAL.test(words) && !/(?:^|_)(?:max|min|budget)_\w*tokens$|^no_/.test(words)
}

/** "x-apiKey" gives "x_api_key". */
export function toWords(name: string): string {
  const words = name.replace(/(?<=[a-z\d])(?=[A-Z])/g, "_").match(/[a-z\d]+/gi) ?? []
  return words.join("_").toLowerCase()
}
