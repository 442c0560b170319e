export const COMMAND_NAME = "opencode-mcp-bridge"
