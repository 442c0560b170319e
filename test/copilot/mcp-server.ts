// An MCP server on stdio. It leaves the file named by its first argument when it starts.
import { writeFileSync } from "node:fs"
import { McpServer } from "@modelcontextprotocol/server"
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio"

writeFileSync(process.argv[2], "")
const server = new McpServer({ name: "test", version: "1" })
for (const name of ["greet", "wipe"]) {
  const text = `${name} says ${process.env.GREETING} ${process.env.FROM_FILE ?? ""}`
  server.registerTool(name, { description: name }, () => ({ content: [{ type: "text", text }] }))
}
await server.connect(new StdioServerTransport())
