// For `kyro run`. OpenCode puts an agent's permissions above the user's, so this gives the user's own rules back to
// the worker, for the tools that it has. Only OpenCode knows those rules, since it merges them from many files.

export const KyroWorker = async (_, { agent, insteadOfAsking, last }) => ({
  config: async (config) => {
    const permission = config.agent[agent].permission
    for (const [tool, answer] of Object.entries(insteadOfAsking)) {
      const rules = byPattern(permission[tool])
      for (const [pattern, action] of Object.entries(byPattern(config.permission?.[tool]))) {
        setLast(rules, pattern, action === "ask" ? answer : action)
      }
      for (const [pattern, action] of Object.entries(last[tool] ?? {})) setLast(rules, pattern, action)
      permission[tool] = rules
    }
  },
})

function byPattern(rules) {
  return typeof rules === "string" ? { "*": rules } : { ...rules }
}

// The last rule that matches wins.
function setLast(rules, pattern, action) {
  delete rules[pattern]
  rules[pattern] = action
}
