// Installed by pota, and replaced by `pota upgrade`. It only forwards: `pota-hook` decides.
import { spawnSync } from "node:child_process"
import { delimiter } from "node:path"

const setup = /* setup */ {}

const BUILT_IN_TOOLS = new Set([
  "bash", "write", "edit", "multiedit", "multi_edit", "apply_patch", "task", "read", "grep", "glob", "list", "lsp",
  "webfetch", "websearch", "codesearch", "todowrite", "todoread", "skill", "question", "plan_enter", "plan_exit", "invalid",
])

export const Pota = async ({ client, directory }) => {
  const sessions = new Map()
  // Steps after which OpenCode goes on by itself: a summary, or one that called a tool.
  const unfinished = new Set()
  const notes = new Map()

  const find = async (id) => {
    if (!sessions.has(id)) {
      const info = (await client.session.get({ path: { id } })).data
      const root = info?.parentID ? (await find(info.parentID)).root : id
      if (!sessions.has(id)) sessions.set(id, { id, root, cwd: info?.directory ?? directory })
    }
    return sessions.get(id)
  }

  const call = (event, session, fields) => {
    const input = JSON.stringify({
      session_id: session.root,
      agent_id: session.id === session.root ? undefined : session.id,
      cwd: session.cwd,
      permission_mode: session.agent === "plan" ? "plan" : "default",
      ...fields,
    })
    const { stdout } = spawnSync(setup.hook, ["opencode", event], { input, timeout: 5000, encoding: "utf8" })
    const reply = JSON.parse(stdout || "{}")
    if (reply.systemMessage) {
      const body = { message: reply.systemMessage, variant: "warning", duration: 15000 }
      client.tui.showToast({ body }).catch(() => {})
    }
    return { ...reply, ...reply.hookSpecificOutput }
  }

  // OpenCode has no stop hook, but goes on if a newer message exists when a step ends. Nothing may
  // be awaited before that message is sent, or the loop ends first.
  const stop = (session) => {
    const running = [...sessions.values()].filter((other) => other.root === session.id && other.busy && other !== session)
    const background_tasks = running.map(({ id, agent }) => ({ id, type: "subagent", description: agent }))
    const { decision, reason } = call(session.id === session.root ? "stop" : "subagent-stop", session, { background_tasks })
    if (decision !== "block") return
    const parts = [{ type: "text", text: reason, synthetic: true }]
    const body = { noReply: true, agent: session.agent, model: session.model, variant: session.variant, parts }
    return client.session.prompt({ path: { id: session.id }, body })
  }

  // A tool from an MCP server or a plugin gets the prefix by which the hook knows that it may write.
  const nameOf = (tool) => (BUILT_IN_TOOLS.has(tool) ? tool : `mcp__${tool}`)
  const tool = ({ tool, callID }, args) => ({ tool_name: nameOf(tool), tool_use_id: callID, tool_input: args })

  // A throw would fail the person's prompt.
  const quietly = (hook) => (input, output) => hook(input, output).catch(() => {})

  const before = quietly(async (input, output) => call("pre-tool-use", await find(input.sessionID), tool(input, output.args)))

  return {
    config: quietly(async (config) => {
      config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), setup.skills] }
      for (const [kind, entries] of [["agent", setup.agents], ["command", setup.commands]]) {
        config[kind] ??= {}
        for (const name in entries) config[kind][name] = { ...entries[name], ...config[kind][name] }
      }
    }),

    "shell.env": quietly(async ({ sessionID }, { env }) => {
      env.PATH = [env.PATH ?? process.env.PATH, setup.bin].join(delimiter)
      if (!sessionID) return
      // OpenCode may itself have been started by another host's agent.
      for (const name of setup.sessionVariables) if (process.env[name]) env[name] = ""
      env.POTA_SESSION_ID = (await find(sessionID)).root
    }),

    "experimental.chat.system.transform": quietly(async ({ sessionID }, { system }) => {
      const session = sessionID && (await find(sessionID))
      if (!session || session.id !== session.root) return
      session.context ??= call("session-start", session).additionalContext ?? ""
      if (session.context) system.push(session.context)
    }),

    "chat.message": quietly(async ({ sessionID, variant }, { message, parts }) => {
      const session = Object.assign(await find(sessionID), { agent: message.agent, model: message.model, variant, busy: true })
      if (parts.every((part) => part.synthetic)) return
      const event = session.id === session.root ? "user-prompt-submit" : "subagent-start"
      const text = call(event, session, { prompt: parts.find((part) => part.text)?.text ?? "" }).additionalContext
      if (text) parts.push({ id: `${parts.at(-1).id}p`, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    }),

    "tool.execute.before": async (input, output) => {
      const reply = await before(input, output)
      if (reply?.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
      if (reply?.additionalContext) notes.set(input.callID, reply.additionalContext)
    },

    "tool.execute.after": quietly(async (input, output) => {
      const { exit, sessionId, model } = output.metadata ?? {}
      const tool_response = { stdout: output.output, exit, agentId: sessionId, resolvedModel: model?.modelID }
      const reply = call("post-tool-use", await find(input.sessionID), { ...tool(input, input.args), tool_response })
      for (const note of [notes.get(input.callID), reply.additionalContext]) if (note) output.output += `\n\n${note}`
      notes.delete(input.callID)
    }),

    event: quietly(async ({ event: { type, properties } }) => {
      const { part, info } = properties
      const session = sessions.get(properties.sessionID ?? part?.sessionID)
      if (!session) return
      if (type === "session.compacted") session.context = undefined
      if (type === "session.idle") session.busy = false
      if (type === "message.updated" && info.summary === true && !info.finish) unfinished.add(info.id)
      if (type !== "message.part.updated") return
      if (part.type === "tool" && part.state.status === "pending") unfinished.add(part.messageID)
      if (part.type === "tool" && part.state.status === "error") {
        call("post-tool-use-failure", session, { ...tool(part, part.state.input), error: part.state.error })
      }
      if (part.type === "step-finish" && !unfinished.delete(part.messageID) && part.reason === "stop") await stop(session)
    }),
  }
}
