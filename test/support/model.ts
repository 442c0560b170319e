import { createServer } from "node:http"

export const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n")

/**
 * An OpenAI-compatible model on loopback. It answers each request with the next of `steps`: a reply text,
 * `{ tool, args }`, `{ status }` to fail, or a function of the request that gives one. Titles and summaries take no step.
 */
export async function scriptedModel() {
  const steps = []
  const requests = []
  const sideRequests = []
  const server = createServer(async (request, response) => {
    let text = ""
    for await (const chunk of request.setEncoding("utf8")) text += chunk
    const seen = describeRequest(JSON.parse(text))
    const isTurn = !isSideRequest(seen)
    ;(isTurn ? requests : sideRequests).push(seen)
    let step = isTurn ? (steps.shift() ?? "done") : "## Objective\n- A test."
    if (typeof step === "function") step = await step(seen)
    if (step.status) return void response.writeHead(step.status).end('{"error":{"message":"scripted failure"}}')
    const send = (delta, finish_reason) => {
      const choices = [{ index: 0, delta, finish_reason }]
      response.write(`data: ${JSON.stringify({ id: "c", object: "chat.completion.chunk", model: "m", choices })}\n\n`)
    }
    const call = { name: step.tool, arguments: JSON.stringify(step.args) }
    const tool_calls = [{ index: 0, id: `call_${requests.length}`, type: "function", function: call }]
    response.writeHead(200, { "content-type": "text/event-stream" })
    send(step.tool ? { role: "assistant", tool_calls } : { role: "assistant", content: step }, null)
    send({}, step.tool ? "tool_calls" : "stop")
    response.end("data: [DONE]\n\n")
  })
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
  server.unref()

  /** A provider entry for OpenCode's config, from `{ id: display name }`. */
  const provider = (models) => ({
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `http://127.0.0.1:${(server.address() as any).port}/v1`, apiKey: "none" },
    models: Object.fromEntries(
      Object.entries(models).map(([id, name]) => [
        id,
        { name, tool_call: true, limit: { context: 2_000_000, output: 4096 } },
      ]),
    ),
  })
  return { steps, requests, sideRequests, provider }
}

function isSideRequest({ system, last }) {
  const isTitle = /^You (are a title generator|name conversations)/.test(system)
  const isCompaction = system.startsWith("You are a context summarization") || last.startsWith("You MUST summarize")
  return isTitle || isCompaction
}

function describeRequest(body) {
  const texts = (role) => body.messages.filter((message) => message.role === role).map(({ content }) => textOf(content))
  return {
    body,
    at: performance.now(),
    model: body.model,
    system: texts("system").join("\n"),
    user: texts("user").join("\n"),
    results: texts("tool"),
    last: textOf(body.messages.at(-1).content),
    all: body.messages.map(({ content }) => textOf(content)).join("\n"),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    describe: (name) => body.tools?.find((tool) => tool.function.name === name)?.function.description ?? "",
  }
}
