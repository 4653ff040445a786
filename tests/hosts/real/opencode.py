"""The real OpenCode, whose only provider is the scripted model."""

import json

from tests.hosts.real.clients import MODULES, SYSTEM, Client
from tests.hosts.real.model import DELEGATE

SWITCHED_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")


class OpenCode(Client):
    name = "opencode"
    program = MODULES / f"opencode-{SYSTEM}" / "bin" / "opencode"
    model = "anthropic/claude-sonnet-4-5"

    def trust(self):
        """OpenCode loads a project's plugins without asking."""

    def configure(self, **settings):
        """As the user's own settings, outside the project."""
        folder = self.home / ".config" / "opencode"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "opencode.json").write_text(json.dumps(settings))

    def words(self, prompt, shell_allowed):
        return ["run", "--format=json", "--title=A test", *self.flags, prompt]

    def variables(self, url):
        provider = {"anthropic": {"options": {"baseURL": f"{url}/v1"}}}
        settings = {"model": self.model, "enabled_providers": ["anthropic"], "provider": provider}
        return {
            "ANTHROPIC_API_KEY": "invented",
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            # At each start it tries to install its plugin library, which Kyro's plugins do not use.
            "npm_config_offline": "true",
            **{f"OPENCODE_DISABLE_{name}": "1" for name in SWITCHED_OFF},
        }

    def command(self, name, request, steps=()):
        self.flags = [f"--command=kyro-{name}"]
        return self.play(request, steps)

    def allow_mcp(self):
        """OpenCode allows every tool that its user has no rule for."""

    def mcp(self, tool, **given):
        return f"kyro_{tool}", given

    def shell(self, command, **more):
        return "bash", {"command": command, "description": "A step", **more}

    def read(self, name):
        return "read", {"filePath": str(name)}

    def write(self, name, text):
        return "write", {"filePath": str(name), "content": text}

    def edit(self, name, old, new):
        return "edit", {"filePath": str(name), "oldString": old, "newString": new}

    def delegate(self, agent):
        return "task", {"subagent_type": agent, "description": "A task", "prompt": DELEGATE}
