from tests.support import Project, task


def connect(host, project):
    project.ok("init", "--agent", host.name, "--mcp")
    project.commit()
    host.allow_mcp()


def test_through_mcp_a_delegate_only_reads_and_an_unblock_needs_a_person(host, project):
    project.plan(task("T1"), task("T2"))
    project.ok("record-evidence", "T1", "--summary", "Made it.")
    project.ok("record-evidence", "T2", "--summary", "No key.", "--status", "blocked")
    connect(host, project)
    before = project.snapshot()
    steps = [host.delegate("general-purpose"), host.mcp("unblock_task", task_id="T2", reason="I say so")]
    delegated = [host.mcp("context_pack"), host.mcp("review_task", task_id="T1", verdict="pass", confirm=True)]
    model = host.play("Delegate", steps, delegated)
    assert "nextAction" in model.result(2)
    assert "A delegate neither writes" in model.result(3)
    assert project.snapshot() == before


def test_the_hook_does_not_allow_a_tool_that_the_user_has_not(host, project):
    project.plan()
    connect(host, project)
    host.flags = []
    host.play("Note it", [host.mcp("debt", action="add", title="Later")])
    assert project.state()["debt"] == []


def test_the_tools_follow_claude_into_a_worktree(claude, project):
    project.plan()
    connect(claude, project)
    claude.play("Move", [("EnterWorktree", {"name": "side"}), claude.mcp("debt", action="add", title="Later")])
    side = Project(project.root / ".claude" / "worktrees" / "side")
    assert ([item["title"] for item in side.state()["debt"]], project.state()["debt"]) == (["Later"], [])
