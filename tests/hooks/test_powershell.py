"""Claude Code's PowerShell tool is guarded as its Bash tool is."""

import pytest

from tests.hooks.test_hooks import decision

SPRINT = r".agents\kyro\scopes\shop\sprint.json"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"Set-Content -Path {SPRINT} -Value '{{}}'", "deny"),
        (f"(Get-Content {SPRINT}) -replace 'a', 'b' | set-content \"{SPRINT}\"", "deny"),
        (f"'{{}}' | Out-File -Encoding utf8 -FilePath:{SPRINT}", "deny"),
        (f"'{{}}' *> .\\{SPRINT.upper()}", "deny"),
        (f"@'\n{{ \"it's\": 1 }}\n'@ | Add-Content `\n  {SPRINT}", "deny"),
        (f"Copy-Item -Destination {SPRINT} -Path old.json", "deny"),
        (r"Set-Location .agents\kyro\scopes; Remove-Item -Recurse shop", "deny"),
        (f"[IO.File]::WriteAllText('{SPRINT}', $text)", "deny"),
        (f'pwsh -Command "Remove-Item {SPRINT}"', "deny"),
        (f"Copy-Item x.json {SPRINT} -ErrorAction Stop", "deny"),
        (f"Get-Item {SPRINT} | Remove-Item -Force", "deny"),
        (f'Set-Content -Path (Join-Path $PWD "{SPRINT}") -Value x', "deny"),
        (f"cmd /c del {SPRINT}", "deny"),
        (f"# never Remove-Item; del {SPRINT}", None),
        ("& kyro.exe unblock T1 --reason 'it''s fine'", "ask"),
        (r"$said = .venv\Scripts\KYRO requirement drop R1 --reason x --yes", "ask"),
        (f"Get-Content {SPRINT} | ConvertFrom-Json", None),
        (f"Copy-Item {SPRINT} -Destination copy.json", None),
        (f"Set-Content notes.txt -Value {SPRINT}", None),
        ("kyro status > status.txt 2>&1", None),
    ],
)
def test_a_command_is_judged_by_what_it_writes_and_calls(command, expected):
    assert decision("PowerShell", {"command": command}) == expected


def test_a_delegate_cannot_write_state_through_powershell():
    assert decision("PowerShell", {"command": "kyro review T1 --verdict pass"}, agent_id="a") == "deny"
