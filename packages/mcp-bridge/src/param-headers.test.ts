import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { paramHeaders } from "./param-headers.ts"

const marked = (name) => ({ "x-mcp-header": name })

test("marked primitives are mirrored at any depth, under valid names only", () => {
  const properties = { a: marked("A"), b: { properties: { c: marked("C") } }, d: marked("D"), e: marked("E: 1"), f: {} }
  expect(paramHeaders({ properties }, { a: 1, b: { c: false }, d: null, e: "x", f: "x" })).toEqual({
    "Mcp-Param-A": "1",
    "Mcp-Param-C": "false",
  })
})

test("any text survives a header", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string(),
    fc.string().map((inner) => `=?base64?${inner}?=`),
  )
  const property = fc.property(text, (a) => {
    const value = new Headers(paramHeaders({ properties: { a: marked("A") } }, { a })).get("mcp-param-a")
    const encoded = /^=\?base64\?(.*)\?=$/.exec(value)?.[1]
    expect(encoded === undefined ? value : Buffer.from(encoded, "base64").toString()).toBe(a)
  })
  return fc.assert(property, { seed: 8 })
})
