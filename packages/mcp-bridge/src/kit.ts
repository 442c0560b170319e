export { BEEPER_URL, COMMAND_NAME, parseEndpoint, shellArguments } from "./endpoint.ts"
export { sshCommand } from "./ssh-command.ts"
