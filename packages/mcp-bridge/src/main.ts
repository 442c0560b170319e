import { existsSync } from "node:fs"
import { defineCommand, runProgram, subcommands, UsageError } from "@opencode-kit/core"
import { version } from "../package.json"
import { BEEPER_URL, COMMAND_NAME, parseEndpoint } from "./endpoint.ts"

const DEFAULT_TIMEOUT_SECONDS = 600
const MAX_TIMEOUT_SECONDS = 86_400

const url = { type: "string", value: "URL", description: `The server's endpoint (default ${BEEPER_URL})` } as const

const login = defineCommand({
  summary: "Sign in to the server and store its token",
  options: {
    url,
    "read-only": { type: "boolean", description: "Ask for the read scope only" },
    "token-stdin": { type: "boolean", description: "Read a token from standard input instead of using OAuth" },
  },
  examples: [`${COMMAND_NAME} login --read-only`, `pbpaste | ${COMMAND_NAME} login --token-stdin`],
  async run(options) {
    const target = { endpoint: parseEndpoint(options.url), isReadOnly: options["read-only"] === true }
    await (await import("./login.ts")).login(target, options["token-stdin"] === true)
    return 0
  },
})

const status = defineCommand({
  summary: "Check that the server answers and accepts the stored token",
  options: { url, json: { type: "boolean", description: "Print JSON" } },
  examples: [`${COMMAND_NAME} status`, `${COMMAND_NAME} status --url http://127.0.0.1:3845/mcp --json`],
  async run(options) {
    const { printStatus } = await import("./status.ts")
    return (await printStatus(parseEndpoint(options.url), options.json === true)) ? 0 : 1
  },
})

const logout = defineCommand({
  summary: "Delete the stored token",
  options: { url },
  examples: [`${COMMAND_NAME} logout`],
  async run(options) {
    const endpoint = parseEndpoint(options.url)
    const store = (await import("./credential.ts")).credentialStore(endpoint)
    const outcome = existsSync(store.file) ? "Deleted the token" : "No token is stored"
    store.remove()
    console.log(`${outcome} for ${endpoint.href}.`)
    return 0
  },
})

const program = defineCommand({
  summary: "Speak MCP on stdin and stdout, and forward it to a Streamable HTTP server such as Beeper Desktop.",
  subcommands: subcommands({ login, status, logout }),
  options: {
    url,
    "read-only": { type: "boolean", description: "Hide and refuse every tool that is not marked read-only" },
    timeout: {
      type: "string",
      value: "SECONDS",
      description: `Give up on a request after this much silence (default ${DEFAULT_TIMEOUT_SECONDS})`,
    },
  },
  examples: [`${COMMAND_NAME} login`, `${COMMAND_NAME} --read-only`, `${COMMAND_NAME} --url http://127.0.0.1:3845/mcp`],
  async run(options) {
    const target = { endpoint: parseEndpoint(options.url), isReadOnly: options["read-only"] === true }
    const timeoutSeconds = Number(options.timeout ?? DEFAULT_TIMEOUT_SECONDS)
    if (!(timeoutSeconds > 0 && timeoutSeconds <= MAX_TIMEOUT_SECONDS)) {
      throw new UsageError(`--timeout must be a number of seconds, up to ${MAX_TIMEOUT_SECONDS}.`)
    }
    if (process.stdin.isTTY) console.error(`Waiting for MCP messages. For the commands, see "${COMMAND_NAME} --help".`)
    await (await import("./stdio.ts")).serveStdio(target, timeoutSeconds)
    return 0
  },
})

void runProgram(COMMAND_NAME, version, program)
