// What differs between the generations, for tests: tool calls as the model makes them, and the HTTP API.
import { pathToFileURL } from "node:url"

const toolCalls = ({ shell, path, delegate, agent, skill, patch }) => ({
  names: { shell, delegate },
  shell: (command) => ({ tool: shell, args: { command, description: "test" } }),
  read: (file) => ({ tool: "read", args: { [path]: file } }),
  write: (file, content) => ({ tool: "write", args: { [path]: file, content } }),
  edit: (file, oldString, newString) => ({ tool: "edit", args: { [path]: file, oldString, newString } }),
  patch: (patchText) => ({ tool: patch, args: { patchText } }),
  skill: (name) => ({ tool: "skill", args: { [skill]: name } }),
  delegate: (name, prompt = "work") => ({ tool: delegate, args: { [agent]: name, prompt, description: "test" } }),
})

export const v1 = {
  call: {
    ...toolCalls({
      shell: "bash",
      path: "filePath",
      delegate: "task",
      agent: "subagent_type",
      skill: "name",
      patch: "apply_patch",
    }),
    mcp: (server, tool, args = {}) => ({ tool: `${server}_${tool}`, args }),
  },
  runFlags: [],
  api: (http) => ({
    agents: async () => (await http("GET", "/agent")).map((agent) => ({ ...agent, id: agent.name })),
    skills: async () => (await http("GET", "/skill")).map((skill) => ({ ...skill, id: skill.name })),
    commands: () => http("GET", "/command"),
    create: ({ agent, allowAll }) =>
      http("POST", "/session", {
        agent,
        permission: allowAll ? [{ permission: "*", pattern: "*", action: "allow" }] : undefined,
      }),
    prompt: (id, text, { agent, files = [] }) => {
      const attached = files.map((file) => ({ type: "file", mime: "text/plain", url: pathToFileURL(file).href }))
      return http("POST", `/session/${id}/message`, { agent, parts: [{ type: "text", text }, ...attached] })
    },
    command: (id, command, text, { agent }) =>
      http("POST", `/session/${id}/command`, { command, arguments: text, agent }),
    compact: (id) => http("POST", `/session/${id}/summarize`, { providerID: "mock", modelID: "m" }),
    messages: (id) => http("GET", `/session/${id}/message`),
    remove: (id) => http("DELETE", `/session/${id}`),
    asks: async () => (await http("GET", "/permission")).map((ask) => ({ ...ask, action: ask.permission })),
    reply: (ask, reply) => http("POST", `/permission/${ask.id}/reply`, { reply }),
    close: () => http("POST", "/instance/dispose"),
  }),
}

export const v2 = {
  call: {
    ...toolCalls({ shell: "shell", path: "path", delegate: "subagent", agent: "agent", skill: "id", patch: "patch" }),
    mcp: (server, tool, args = {}) => ({
      tool: "execute",
      args: { code: `return await tools[${JSON.stringify(server)}][${JSON.stringify(tool)}](${JSON.stringify(args)})` },
    }),
  },
  runFlags: ["--standalone"],
  api: (request, directory) => {
    const http = async (method, path, body?) => {
      const answer = await request(method, `/api${path}`, body)
      return answer?.data ?? answer
    }
    const send = async (id, action, body, agent?) => {
      if (agent && (await http("GET", `/session/${id}`)).agent !== agent) {
        await http("POST", `/session/${id}/agent`, { agent })
      }
      await http("POST", `/session/${id}/${action}`, body)
      await http("POST", `/experimental/session/${id}/wait`)
    }
    return {
      agents: () => http("GET", "/agent"),
      skills: () => http("GET", "/skill"),
      commands: () => http("GET", "/command"),
      create: ({ agent, allowAll }) =>
        http("POST", "/session", {
          agent,
          location: { directory },
          permissions: allowAll ? [{ action: "*", resource: "*", effect: "allow" }] : undefined,
        }),
      prompt: (id, text, { agent, files = [] }) =>
        send(id, "prompt", { text, files: files.map((file) => ({ uri: pathToFileURL(file).href })) }, agent),
      command: (id, name, text, { agent }) => send(id, "command", { name, text }, agent),
      compact: (id) => send(id, "compact", {}),
      messages: (id) => http("GET", `/session/${id}/message`),
      remove: (id) => http("DELETE", `/session/${id}`),
      asks: () => http("GET", "/permission/request"),
      reply: (ask, decision) => http("POST", `/session/${ask.sessionID}/permission/${ask.id}/reply`, { decision }),
      close: () => http("DELETE", "/debug/location"),
    }
  },
}
