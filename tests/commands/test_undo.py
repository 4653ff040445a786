import shutil


def test_undo_shows_then_reverts_one_change_at_a_time_and_says_so_in_the_trace(project):
    project.plan()
    planned = project.sprint_file().read_bytes()
    project.write("shop.txt", "open\n")
    project.finish("T1")
    before = project.snapshot()
    assert "would revert `kyro review`" in project.text("undo")
    assert project.snapshot() == before
    project.ok("undo", "--yes")
    assert project.route() == ("review_task", "T1")
    project.ok("undo", "--yes")
    assert project.sprint_file().read_bytes() == planned
    assert (project.root / "shop.txt").exists()
    assert [event.get("command") for event in project.ok("trace", "--tail", "2")["events"]] == ["undo", "undo"]


def test_undo_reverts_every_file_of_a_change(project):
    project.plan()
    project.ok("rule", "add", "--rule", "Use cents.", "--global")
    project.ok("quick", "Fix it")
    project.ok("undo", "--yes")
    assert [scope["id"] for scope in project.ok("scope", "list")["scopes"] if scope["active"]] == ["shop"]
    project.ok("undo", "--yes")
    assert project.ok("rule", "list")["rules"] == []


def test_undo_refuses_when_the_file_changed_by_other_means(project):
    project.plan()
    project.ok("debt", "add", "--title", "Mine")
    with project.editing() as state:
        state["title"] = "A teammate's"
    project.refused("STATE_DIVERGED", "undo", "--yes")


def test_undo_never_crosses_a_close(project):
    project.plan()
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    project.ok("debt", "add", "--title", "After")
    project.ok("undo", "--yes")
    assert "never crosses" in project.refused("INVALID_INPUT", "undo", "--yes")["message"]


def test_undo_is_no_way_round_a_block_or_the_policy(project):
    project.plan()
    for _ in range(3):
        project.ok("record-evidence", "T1", "--summary", "Made.")
        project.ok("review", "T1", "--verdict", "fail")
    project.refused("TASK_BLOCKED", "undo", "--yes")
    project.ok("check", "add", "--run", "false")
    project.policy(operations={"change_checks": {"level": "blocked"}})
    project.refused("POLICY_BLOCKED", "undo", "--yes")


def test_a_damaged_or_missing_image_is_never_restored(project):
    project.plan()
    project.ok("debt", "add", "--title", "Mine")
    sorted(project.home.glob(".local/undo/*.0"))[-1].write_text("{")
    project.refused("STATE_DIVERGED", "undo", "--yes")
    shutil.rmtree(project.home / ".local")
    project.refused("INVALID_INPUT", "undo", "--yes")
