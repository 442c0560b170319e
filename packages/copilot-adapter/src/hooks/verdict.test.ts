import { expect, test } from "bun:test"
import { readVerdict } from "./verdict.ts"

const verdict = (event, form, status, stdout = "", stderr = "") =>
  readVerdict({ event, form, written: event, file: "h.json" } as any, { status, stdout, stderr })

test("a decision is found among progress lines and after chatter", () => {
  const progress = '{"type":"progress","message":"…"}\r\n'
  expect(verdict("preToolUse", "cli", 0, `${progress}{\n"permissionDecision": "deny"\n}\n${progress}`).permission).toBe(
    "deny",
  )
  expect(verdict("preToolUse", "cli", 0, 'Checking\n{"permissionDecision":"ask"}\n').permission).toBe("ask")
  expect(verdict("preToolUse", "cli", 0, "All fine").permission).toBeUndefined()
})

test("a failing preToolUse hook denies whatever it printed; one that timed out does not", () => {
  for (const status of [1, 2, "crashed"])
    expect(verdict("preToolUse", "vscode", status, '{"permissionDecision":"allow"}').permission).toBe("deny")
  expect(verdict("preToolUse", "cli", "skipped", '{"permissionDecision":"allow"}').permission).toBeUndefined()
})

test("exit code 2 blocks in the PascalCase forms, and warns in the CLI's", () => {
  expect(verdict("userPromptSubmitted", "vscode", 2, "", "No")).toEqual({ blocks: true, reason: "No" })
  expect(verdict("userPromptSubmitted", "cli", 2, "", "No")).toEqual({
    warning: expect.stringContaining("exit code 2"),
  })
})

test("context is capped", () => {
  expect(
    verdict("postToolUse", "cli", 0, JSON.stringify({ additionalContext: "x".repeat(50_000) })).context,
  ).toHaveLength(10_240)
})
