import { messageOf } from "@opencode-kit/core"
import * as v from "valibot"
import { type Outcome, outputOf, Unavailable } from "./run.ts"

/** The answer of a `--json` command. */
export function parseAnswer<Schema extends v.GenericSchema>(schema: Schema, outcome: Outcome): v.InferOutput<Schema> {
  const text = outputOf(outcome)
  try {
    return v.parse(schema, JSON.parse(text))
  } catch (cause) {
    throw new Unavailable(`Tailscale gave an answer that tailshare cannot read: ${messageOf(cause)}`, { cause })
  }
}
