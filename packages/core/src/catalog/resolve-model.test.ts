import { expect, test } from "bun:test"
import { resolveModel } from "./resolve-model.ts"

const available = [
  ["anthropic", "claude-sonnet-4-5-20250929", "Claude Sonnet 4.5"],
  ["anthropic", "claude-sonnet-4-5", "Claude Sonnet 4.5 (latest)"],
  ["anthropic", "claude-opus-4-0", "Claude Opus 4"],
  ["anthropic", "claude-opus-4-10", "Claude Opus 4.10"],
  ["anthropic", "claude-3-5-haiku", "Claude Haiku 3.5"],
  ["openai", "gpt-5-mini", "GPT-5 mini"],
  ["openai", "gpt-4.1", "GPT-4.1"],
  ["github-copilot", "gpt-4.1", "GPT-4.1"],
  ["router", "google/gemini-2.5-pro", "Google: Gemini"],
].map(([provider, id, name]) => ({ provider, id, name }))

test.each([
  [["Claude Sonnet 4.5 (copilot)"], "anthropic/claude-sonnet-4-5"],
  [["claude-haiku-3.5"], "anthropic/claude-3-5-haiku"],
  [["Claude Opus 4"], "anthropic/claude-opus-4-0"],
  [["opus"], "anthropic/claude-opus-4-10"],
  [["GPT-4.1"], "github-copilot/gpt-4.1"],
  [["openai/gpt-4.1"], "openai/gpt-4.1"],
  [["Gemini 2.5 Pro (Preview)"], "router/google/gemini-2.5-pro"],
  [["GPT-5", "GPT-5 mini"], "openai/gpt-5-mini"],
  [["GPT-5"], undefined],
  [["Claude Sonnet 4"], undefined],
])("%j is %p", (wanted, expected) => {
  const model = resolveModel(wanted, available)
  expect(model && `${model.provider}/${model.id}`).toBe(expected)
})
