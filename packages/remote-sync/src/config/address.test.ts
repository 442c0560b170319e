import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { labelOf, parseAddress, withoutCredentials } from "./address.ts"

const parse = (url, rest = {}) => parseAddress({ url, ...rest }, "/project")
const GITHUB = "https://github.com/o/r"

test.each([
  ["o/r", {}, { url: GITHUB, ref: undefined }],
  [" o/r#v1.2 ", {}, { url: GITHUB, ref: "v1.2" }],
  ["o/r#v1", { ref: "v2" }, { ref: "v2" }],
  [`${GITHUB}/`, { ref: "HEAD" }, { url: GITHUB, ref: undefined }],
  [`${GITHUB}/tree/main/my%20skills/pdf`, {}, { url: GITHUB, ref: "main", path: "my skills/pdf" }],
  [`${GITHUB}/tree/release/1/skills`, { ref: "release/1" }, { ref: "release/1", path: "skills" }],
  [`${GITHUB}/blob/main/skills/pdf/SKILL.md?plain=1`, {}, { ref: "main", path: "skills/pdf" }],
  [`${GITHUB}/blob/main/SKILL.md#L3`, {}, { ref: "main", path: undefined }],
  [`${GITHUB}#readme`, {}, { url: GITHUB, ref: undefined }],
  ["git@host:team/r.git", { path: "./a\\b/" }, { location: "git@host:team/r.git", path: "a/b" }],
  ["ssh://git@[::1]:2222/r", {}, { url: "ssh://git@[::1]:2222/r" }],
  ["HTTPS://host/r", {}, { location: "https://host/r" }],
  ["../r", {}, { url: "../r", location: "/r", isFolder: false }],
  ["file://a/b#c", { ref: "ignored" }, { location: "/project/a/b#c", isFolder: true }],
  ["file:///a/100%25", {}, { location: "/a/100%25" }],
])("reads %s %j", (url, rest, expected) => {
  expect(parse(url, rest)).toMatchObject(expected)
})

test.each([
  "",
  "-u x",
  "ext::sh -c x",
  "fd::3",
  "ssh://-oProxyCommand=x/r",
  "git@-x:r",
  "s3://a/b",
  "a\nb",
  "https://u:p/w@host/r",
])("refuses %j", (url) => expect(() => parse(url)).toThrow(/URL/))

const pieces = fc.constantFrom(
  "-",
  "--x=",
  "ext::",
  "ssh://",
  "https://",
  "@",
  ":",
  "#",
  "/",
  "..",
  " ",
  "\n",
  "a",
  "+",
  "*",
)
const text = fc.array(pieces, { maxLength: 6 }).map((parts) => parts.join(""))

test("whatever is accepted is no option, helper, refspec or way out", () => {
  const property = fc.property(text, text, text, (url, ref, path) => {
    for (const written of [{ url }, { url: GITHUB, ref }, { url: GITHUB, path }]) {
      let address
      try {
        address = parseAddress(written, "/project")
      } catch (error) {
        expect(error.message).toMatch(/^The (URL|ref|path) /)
        continue
      }
      expect(address.location).not.toMatch(/^-|^\w*::|^\w+:\/\/-|\n/)
      expect(address.ref ?? "").not.toMatch(/^[-+]|[:*\s]/)
      expect(address.path?.split("/") ?? []).not.toContain("..")
    }
  })
  fc.assert(property, { seed: 1, numRuns: 1000 })
})

test("a token is never part of what is shown", () => {
  const forms = fc.constantFrom("https://*@host/r", "https://u:*@host/r", "ssh://u:*@host/r", "https://host/r?t=*")
  const property = fc.property(forms, fc.stringMatching(/^[\w%@!$:'.]{0,12}$/), (form, middle) => {
    const url = form.replace("*", () => `SECRET${middle}SECRET`)
    expect(labelOf(parse(url)) + withoutCredentials(`fatal: unable to access '${url}': 403`)).not.toContain("SECRET")
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})
