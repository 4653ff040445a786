"""A check that names no tests is no proof when only its linter fails on the old code."""

import json
import shutil

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")

# It also objects to a function that has been emptied.
LINTER = "#!/bin/sh\n! grep -e untidy -e 'return *[;}]' -e 'return undefined' price.js\n"


def prove(project, scripts, wanted):
    project.write("package.json", json.dumps({"scripts": {"lint": "eslint .", "test": "node test/run.js"} | scripts}))
    project.write("node_modules/.bin/eslint", LINTER).chmod(0o755)
    project.write(".gitignore", "node_modules/\n")
    project.write("price.js", "// untidy\nexports.price = function () { return 1; };\n")
    project.write("test/run.js", "require('../price.js').price();\n")
    project.commit()
    project.write("price.js", "exports.price = function () { return 2; };\n")
    project.write("test/run.js", f"const price = require('../price.js').price();\nprocess.exit({wanted} ? 0 : 1);\n")
    return project.text("prove", "--check", "npm test")


@pytest.mark.parametrize("scripts", [{"pretest": "npm run lint"}, {"test": "eslint . && node test/run.js"}])
def test_a_weak_test_is_not_proven_by_a_linter_that_fails_on_the_old_code(project, scripts):
    assert "Nothing fails without this change" in prove(project, scripts, "price > 0")


def test_a_real_test_behind_such_a_linter_still_proves(project):
    said = prove(project, {"pretest": "npm run lint"}, "price === 2")
    assert said.startswith("proven") and "cannot name this command's tests" in said
    assert "which that command names" not in said


def test_a_linter_that_cannot_be_skipped_leaves_the_question_open(project):
    linter = project.write("lint.sh", LINTER)
    linter.chmod(0o755)
    assert "fails in its linter" in prove(project, {"pretest": "./lint.sh"}, "price > 0")
    assert linter.read_text() == LINTER
