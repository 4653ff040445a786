// Kyro's hooks for OpenCode. `kyro sync` writes this file; every decision is made by `kyro hook`.
import { spawnSync } from "node:child_process"

const EDITING = /^(edit|write|apply_patch)$/
const GUARDED = /^(bash|edit|write|apply_patch|kyro_.+)$/
// With these, the model goes on without being asked.
const UNFINISHED = ["tool-calls", "unknown"]

export const Kyro = async ({ client, directory }) => {
  const sessions = new Map()

  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const { data } = await client.session.get({ path: { id } })
      const parent = data?.parentID && (await sessionOf(data.parentID))
      const who = parent ? { ...parent.who, agent_id: id, agent_type: data.agent } : { session_id: id }
      sessions.set(id, { who, isDelegate: Boolean(parent) })
    }
    return sessions.get(id)
  }

  // Without Kyro, or if it fails, there is no answer, and OpenCode carries on.
  function hook(event, session, fields) {
    try {
      const input = JSON.stringify({ cwd: directory, ...session.who, ...fields })
      const options = { input, encoding: "utf8", timeout: 30_000, windowsHide: true }
      return JSON.parse(spawnSync("kyro", ["hook", event, "--from", "opencode"], options).stdout) ?? {}
    } catch {
      return {}
    }
  }

  // OpenCode has no hook that can refuse a stop, and `opencode run` exits once the session is idle. So this blocks
  // as the last answer ends, and adds a message before OpenCode looks whether one is waiting.
  function atAnswer(message) {
    const session = sessions.get(message.sessionID)
    const isLast = message.finish && !UNFINISHED.includes(message.finish) && !message.summary && !message.error
    if (!session || !isLast || message.time.completed || session.handled === message.id) return
    session.handled = message.id
    const { reason } = hook(session.isDelegate ? "SubagentStop" : "Stop", session, { stop_hook_active: session.sentBack })
    session.sentBack = Boolean(reason)
    if (!reason) return
    const { agent, variant, providerID, modelID } = message
    const body = { agent, variant, model: { providerID, modelID }, parts: [{ type: "text", text: reason }] }
    client.session.prompt({ path: { id: message.sessionID }, body }).catch(() => {})
  }

  return {
    // This sees every request to the model, also the one that follows an automatic compaction.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const latest = messages.findLast(({ info }) => info.role === "user")?.info
      const session = latest && (await sessionOf(latest.sessionID))
      if (!session || session.isDelegate) return
      session.greeting ??= { messageID: latest.id, text: hook("SessionStart", session).additionalContext }
      const greeted = session.greeting.text && messages.find(({ info }) => info.id === session.greeting.messageID)
      if (greeted) greeted.parts.push({ type: "text", synthetic: true, ...session.greeting })
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!GUARDED.test(tool)) return
      const reply = hook("PreToolUse", await sessionOf(sessionID), { tool_name: tool, tool_input: args })
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!EDITING.test(tool)) return
      const reply = hook("PostToolUse", await sessionOf(sessionID), { tool_name: tool, tool_input: args })
      if (reply.additionalContext) result.output += `\n\n${reply.additionalContext}`
    },

    event: async ({ event: { type, properties } }) => {
      const session = sessions.get(properties?.sessionID)
      if (type === "message.updated") atAnswer(properties.info)
      if (type === "session.compacted" && session) session.greeting = undefined
      // Some providers say "stop" after a tool call too.
      if (type === "message.part.updated" && session && properties.part.type === "tool") {
        session.handled = properties.part.messageID
      }
    },
  }
}
