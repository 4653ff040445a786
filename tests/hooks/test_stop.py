"""The Stop hook, the greeting after a compaction, and what the hooks tell of who made and reviewed a task."""

import json
import os
import shlex
import subprocess

import pytest

from tests.hooks.test_hooks import hook
from tests.support import task


class Agent:
    """Does what an agent does, and tells the hooks as its host would."""

    def __init__(self, project, conversation="one", role=None):
        self.project = project
        self.who = {"session_id": conversation} | ({"agent_id": f"id-{role}", "agent_type": role} if role else {})

    def announce(self, command):
        assert hook(self.project, "PreToolUse", tool_name="Bash", tool_input={"command": command}, **self.who) is None

    def kyro(self, *words):
        self.announce(shlex.join(["kyro", *words]))
        return self.project.ok(*words)

    def shell(self, command):
        self.announce(command)
        subprocess.run(command, shell=True, cwd=self.project.root, check=True)

    def edit(self, name, text="new\n"):
        given = {"file_path": str(self.project.root / name), "content": text}
        hook(self.project, "PreToolUse", tool_name="Write", tool_input=given, **self.who)
        self.project.write(name, text)

    def stop(self, **more):
        reply = hook(self.project, "SubagentStop" if "agent_id" in self.who else "Stop", **self.who, **more)
        assert reply is None or reply["decision"] == "block"
        return reply and reply["reason"]


@pytest.fixture
def agent(project):
    project.plan(task("T1", checks=["touch ran.txt && rm ran.txt"]), task("T2", files_to_touch=["b.py"]))
    return Agent(project)


def test_an_agent_with_unrecorded_work_is_sent_back_once_until_it_records_again(agent, project):
    agent.kyro("next")
    agent.shell("touch a.py")
    before = project.snapshot()
    assert agent.stop(stop_hook_active=True) is None
    reason = agent.stop()
    assert "T1 (Do T1) has changes that no evidence covers: a.py" in reason
    assert 'kyro record-evidence T1 --summary "what changed"' in reason
    assert agent.stop() is None and project.snapshot() == before
    agent.kyro("record-evidence", "--scope", "shop", "--summary", "Made T2; or not", "T1")
    assert agent.stop() is None
    (project.root / "a.py").unlink()
    assert "covers: a.py" in agent.stop()


def test_the_task_is_the_one_that_the_agent_took_or_whose_file_it_edited(agent, project):
    agent.kyro("next")
    agent.edit("b.py")
    assert "record-evidence T2" in agent.stop()
    project.plan(task("X1"), task("X2"), scope="other")
    other = Agent(project, "two")
    other.kyro("start", "X2", "--scope", "other")
    other.edit("c.py")
    assert "kyro record-evidence --scope other X2" in other.stop()


def test_it_is_silent_when_the_conversation_never_touched_the_sprint(agent):
    agent.kyro("status")
    agent.shell("echo 'run kyro next to begin' > NOTES.md")
    agent.edit("a.py")
    assert agent.stop() is None


def test_it_is_silent_about_changes_from_before_the_conversation(agent, project):
    os.utime(project.write("a.py", "left by another\n"), (1, 1))
    agent.kyro("next")
    agent.shell("ls")
    assert agent.stop() is None


def test_it_is_silent_about_what_another_conversation_edits(agent, project):
    agent.kyro("next")
    agent.shell("ls")
    Agent(project, "two").edit("a.py")
    assert agent.stop() is None


def test_a_quick_task_is_the_one_meant_even_if_its_file_was_changed_first(agent):
    agent.kyro("next", "--scope", "shop", "--task", "T2")
    agent.shell("echo new > q.py")
    agent.kyro("quick", "Fix", "--file", "q.py", "--check", "true")
    assert "T1 (Fix) has changes that no evidence covers: q.py" in agent.stop()


@pytest.mark.parametrize(
    "words",
    [
        ("record-evidence", "T1", "--summary", "Stuck", "--status", "blocked"),
        ("clarify", "--question", "Which?"),
        ("config", "set", "hooks.stop", "false", "--layer", "local"),
    ],
)
def test_it_is_silent_when_the_task_is_blocked_or_waits_or_the_hook_is_off(agent, project, words):
    agent.kyro("start", "T1")
    agent.edit("a.py")
    (project.ok if words[0] == "config" else agent.kyro)(*words)
    assert agent.stop() is None


def test_it_is_silent_in_a_worker_of_a_run(agent):
    agent.kyro("next")
    agent.edit("a.py")
    assert agent.stop(env={"KYRO_ROLE": "implementer"}) is None


def test_a_delegate_is_sent_to_the_checkpoint_unless_it_ran_that_after_its_last_edit(agent, project):
    delegate, careful = Agent(project, role="kyro-implementer"), Agent(project, "two", "kyro:implementer")
    delegate.edit("a.py")
    assert delegate.stop().endswith("kyro checkpoint task-complete T1")
    careful.edit("c.py")
    careful.kyro("checkpoint", "task-complete", "T1")
    assert careful.stop() is None
    assert Agent(project, role="kyro-checker").stop() is None


def test_after_a_compaction_the_agent_is_told_its_task_and_its_changes(agent, project):
    agent.kyro("next", "--task", "T2")
    agent.edit("b.py")
    said = hook(project, "SessionStart", source="compact", **agent.who)["additionalContext"]
    assert "your task in the scope shop is T2 (Do T2). `kyro next --task T2`" in said
    assert "Changed for it so far, with no evidence yet: b.py" in said


def test_after_a_restart_a_new_conversation_is_told_the_same(agent, project):
    agent.edit("a.py")
    said = hook(project, "SessionStart", source="startup", session_id="new")["additionalContext"]
    assert "is at execute_task T1" in said and "with no evidence yet: a.py" in said


def test_the_log_is_not_written_through_a_link_and_a_damaged_one_does_no_harm(agent, project, tmp_path):
    log = project.home / ".local" / "agents.ndjson"
    log.symlink_to(outside := tmp_path / "outside")
    agent.kyro("next")
    assert not outside.exists()
    log.unlink()
    log.write_text('{"at": "soon"}\n[1]\n{"at": \n')
    agent.edit("a.py")
    agent.kyro("record-evidence", "T1", "--summary", "Made")
    assert agent.kyro("review", "T1", "--verdict", "pass")["verdict"]["agents"]["separate"] is False


@pytest.mark.parametrize(
    ("reviewer", "words"),
    [
        ("itself", "(the same agent)"),
        ("a checker", "(a separate agent)"),
        ("another conversation", "(a separate agent)"),
        ("someone whom no hook sees", "(names as declared)"),
    ],
)
def test_the_diff_tells_a_separate_agent_from_declared_names(agent, project, reviewer, words):
    project.policy(maker_checker={"requireSeparateChecker": True})
    project.commit()
    agent.edit("a.py")
    agent.kyro("record-evidence", "T1", "--summary", "Made", "--by", "ana")
    if reviewer == "a checker":
        Agent(project, role="kyro-checker").stop()
    callers = {"another conversation": Agent(project, "two").kyro, "someone whom no hook sees": project.ok}
    answer = callers.get(reviewer, agent.kyro)("review", "T1", "--verdict", "pass", "--by", "bo")
    assert ("the agent that made T1 reviewed it" in json.dumps(answer["warnings"])) == (reviewer == "itself")
    assert f"made by ana, reviewed by bo {words}" in project.text("diff", "HEAD")
    assert '"one"' not in project.sprint_file().read_text()


def test_a_checker_that_ran_for_another_task_does_not_count(agent, project):
    for name, file in (("T1", "a.py"), ("T2", "b.py")):
        agent.edit(file)
        agent.kyro("record-evidence", name, "--summary", "Made")
    Agent(project, role="kyro-checker").stop()
    first, second = (agent.kyro("review", "--verdict", "pass", name)["verdict"] for name in ("T1", "T2"))
    assert first["agents"]["separate"] and "agents" not in second


@pytest.mark.parametrize(("command", "separate"), [(None, True), ("echo more >> a.py", False), ("touch a.py", None)])
def test_who_reviews_a_delegates_work_is_separate_only_if_it_had_no_hand_in_it(agent, project, command, separate):
    Agent(project, role="kyro-implementer").edit("a.py")
    if command:
        agent.shell(command)
    agent.announce("kyro record-evidence T1 --summary Made")
    project.ok("record-evidence", "T1", "--summary", "Made")
    assert agent.kyro("review", "T1", "--verdict", "pass")["verdict"].get("agents", {}).get("separate") == separate


def test_recording_and_reviewing_in_one_command_is_one_agent(agent, project):
    agent.edit("a.py")
    agent.shell("kyro record-evidence T1 --summary Made && kyro review T1 --verdict pass")
    assert project.task("T1")["verdict"]["agents"]["separate"] is False


def test_a_host_that_only_announces_a_compaction_has_the_agent_reminded_once_at_its_next_call(agent, project):
    agent.edit("a.py")
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    assert hook(project, "PreCompact", **agent.who) is None
    assert hook(project, "PreToolUse", session_id="another", **call) is None
    assert "with no evidence yet: a.py" in hook(project, "PreToolUse", **agent.who, **call)["additionalContext"]
    assert hook(project, "PreToolUse", **agent.who, **call) is None
