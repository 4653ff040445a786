"""Ways to write a command or an agent as a file, which several hosts share."""

from kyro.hosts.host import Prompt

SKILLS = ".agents/skills/kyro-"
CLAUDE_AGENTS = ".claude/agents/kyro-"


def markdown(head: dict[str, str], body: str) -> str:
    return "".join(["---\n", *(f"{key}: {value}\n" for key, value in head.items()), "---\n", body])


def claude_agent(agent: Prompt) -> tuple[str, str]:
    return f"{CLAUDE_AGENTS}{agent.name}.md", markdown(agent.head, agent.body)


def command_as_skill(command: Prompt) -> tuple[str, str]:
    """Headless Copilot neither fills in $ARGUMENTS nor loads a hidden skill."""
    body = command.body.replace("Request: $ARGUMENTS", "The request is in the user's message.")
    head = {"name": f"kyro-{command.name}", "description": command.head["description"]}
    return f"{SKILLS}{command.name}/SKILL.md", markdown(head, body.replace("/kyro:", "/kyro-"))
