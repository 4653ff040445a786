"""Which paths in a workspace are Kyro's own."""

STATE_FOLDER = ".agents/kyro"
# How the names of installed prompts and hooks begin.
INSTALLED = (".agents/skills/kyro-", ".claude/agents/kyro-", ".claude/commands/kyro/", ".github/hooks/kyro.json")
