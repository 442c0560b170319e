import { closest, isRecord, messageOf, type Problem, problemFrom, readJsonc } from "@opencode-kit/core"
import * as v from "valibot"
import { type Address, parseAddress } from "./address.ts"
import type { ConfigPlace } from "./find.ts"
import { Entry, KINDS, type Kind, Settings } from "./schema.ts"

export interface Source extends Address {
  /** Its place in `repositories`. */
  position: number
  choices: Pick<Entry, Kind | "shell">
  /** A folder that is read in place at each start. */
  isLive: boolean
}

export interface Config extends ConfigPlace {
  isBlocking: boolean
  /** Whether `file://` folders are live. */
  isLinking: boolean
  refreshMs: number
  timeoutMs: number
  sources: Source[]
  problems: Problem[]
}

type Report = (message: string, remedy: string) => void

const Outline = v.strictObject({ ...Settings.entries, repositories: v.optional(v.array(v.unknown())) })

/** Never throws. A mistake costs as little as it can without loading what the user may have meant to leave out. */
export function readConfig(place: ConfigPlace): Config {
  try {
    return parseConfig(readJsonc(place.file) ?? {}, place)
  } catch (error) {
    return { ...parseConfig({}, place), problems: [problemFrom(error, place.file)] }
  }
}

export function parseConfig(value: unknown, place: ConfigPlace): Config {
  const problems: Problem[] = []
  const report: Report = (message, remedy) => problems.push({ severity: "error", file: place.file, message, remedy })
  const { valid: settings, faulty } = validKeys(Outline, value, "", report)
  const isBlocking = settings.sync === "blocking"
  const isLinking = settings.installMethod !== "copy"
  const sources = (settings.repositories ?? []).flatMap((written, position): Source[] => {
    const source = readSource(written, `repositories[${position}]`, place.base, report)
    if (!source) return []
    // A filter that strayed to the top was meant for some entry.
    for (const kind of faulty.map(likelyKind)) if (kind) source.choices[kind] = []
    return [{ ...source, position, isLive: source.isFolder && isLinking }]
  })
  const refreshMs = (settings.refreshSeconds ?? (isBlocking ? 0 : 60)) * 1000
  const timeoutMs = (settings.timeoutSeconds ?? 15) * 1000
  return { ...place, isBlocking, isLinking, refreshMs, timeoutMs, sources, problems }
}

function readSource(
  written: unknown,
  where: string,
  base: string,
  report: Report,
): Omit<Source, "position" | "isLive"> | undefined {
  const { valid, faulty } = validKeys(Entry, written, where, report)
  const { url, ref, path, ...choices } = valid
  for (const key of faulty) {
    const kind = likelyKind(key)
    if (kind) choices[kind] = []
    else if (likelyKey(key, Entry) !== "shell") return undefined
  }
  try {
    return url === undefined ? undefined : { ...parseAddress({ url, ref, path }, base), choices }
  } catch (error) {
    report(`${where}: ${messageOf(error)}`, "Correct it; the entry is left out.")
    return undefined
  }
}

type Shape = v.StrictObjectSchema<v.ObjectEntries, undefined>

/** Valibot names one unknown key at a time, so each key is checked alone. Values are never shown: they may be secret. */
function validKeys<Schema extends Shape>(
  schema: Schema,
  value: unknown,
  where: string,
  report: Report,
): { valid: Partial<v.InferOutput<Schema>>; faulty: string[] } {
  if (!isRecord(value)) {
    report(`${where || "The config"} must be an object`, `Write { "${where ? "url" : "repositories"}": … }.`)
    return { valid: {}, faulty: [] }
  }
  const valid: Record<string, unknown> = {}
  const faulty: string[] = []
  for (const key of new Set([...Object.keys(value), ...(where ? ["url"] : [])])) {
    const field = Object.hasOwn(schema.entries, key) ? schema.entries[key] : undefined
    const name = where ? `${where}.${key}` : key
    const [issue] = field ? (v.safeParse(field, value[key]).issues ?? []) : []
    if (field && !issue) {
      valid[key] = value[key]
      continue
    }
    faulty.push(key)
    if (!issue) report(`Unknown key "${name}"`, suggestion(key, Object.keys(schema.entries)))
    else if (likelyKind(key)) reportFilter(name, value[key], report)
    else report(`"${name}" must be ${issue.expected}`, "Correct it.")
  }
  return { valid: valid as Partial<v.InferOutput<Schema>>, faulty }
}

function reportFilter(name: string, filter: unknown, report: Report): void {
  const known = ["include", "exclude"]
  const stray = Object.keys(isRecord(filter) ? filter : {}).find((key) => !known.includes(key))
  if (stray) report(`Unknown key "${name}.${stray}"`, suggestion(stray, known))
  else report(`"${name}" is no filter`, 'Write "*", { "include": ["name"] } or { "exclude": ["name"] }.')
}

function suggestion(key: string, known: string[]): string {
  const likely = closest(key, known)
  return likely ? `Did you mean "${likely}"?` : `The keys here are ${known.join(", ")}.`
}

function likelyKey(key: string, { entries }: Shape): string | undefined {
  return closest(key, Object.keys(entries))
}

function likelyKind(key: string): Kind | undefined {
  const likely = likelyKey(key, Entry)
  return KINDS.find((kind) => kind === likely)
}
