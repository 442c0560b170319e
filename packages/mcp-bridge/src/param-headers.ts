import { isRecord } from "@opencode-kit/core"

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/

/** Revision 2026-07-28 mirrors arguments marked `x-mcp-header` in headers. A client on stdio leaves that to us. */
export function paramHeaders(schema: unknown, value: unknown): Record<string, string> {
  if (!isRecord(schema)) return {}
  const name = schema["x-mcp-header"]
  if (typeof name === "string" && HEADER_NAME.test(name) && ["string", "number", "boolean"].includes(typeof value)) {
    return { [`Mcp-Param-${name}`]: encode(String(value)) }
  }
  if (!isRecord(schema.properties) || !isRecord(value)) return {}
  const nested = Object.entries(schema.properties).map(([key, property]) => paramHeaders(property, value[key]))
  return Object.assign({}, ...nested)
}

function encode(text: string): string {
  const isPlain = /^[\x20-\x7e]+$/.test(text) && text === text.trim() && !text.startsWith("=?base64?")
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`
}
