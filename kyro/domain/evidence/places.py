"""Which paths in a workspace are Kyro's own."""

STATE_FOLDER = ".agents/kyro"
# How the names of installed prompts and hooks begin.
INSTALLED = (
    ".agents/skills/kyro-",
    ".claude/agents/kyro-",
    ".claude/commands/kyro/",
    ".github/hooks/kyro.json",
    ".codex/agents/kyro-",
    ".opencode/agents/kyro-",
    ".opencode/commands/kyro-",
    ".opencode/plugins/kyro.js",
    ".gemini/agents/kyro-",
    ".gemini/commands/kyro/",
)
# What OpenCode writes for its plugins when it starts.
WRITTEN_BY_HOSTS = tuple(
    f".opencode/{name}" for name in (".gitignore", "node_modules/", "package.json", "package-lock.json", "bun.lock")
)


def is_work(path: str) -> bool:
    """Return whether the path counts as the user's work. Kyro's files, a host's and Python bytecode do not."""
    return not path.startswith((f"{STATE_FOLDER}/", *INSTALLED, *WRITTEN_BY_HOSTS)) and "__pycache__/" not in path
