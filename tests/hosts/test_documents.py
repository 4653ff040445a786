"""Changing a host's settings file keeps the user's own text, comments included."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kyro.domain.errors import KyroError
from kyro.hosts.documents import parse, rewritten

COMMENTED = """// Ours.
{
\t"theme": "dark", // easy on the eyes
\t/* "model": "x", */
\t"url": "https://example.invalid/*,]",
\t"mcp": {
\t\t"docs": {"args": ["a"]} // the manual
\t}
}
"""
TOML = '# Ours.\nmodel = "x" # cheap\n\n[mcp.docs]\n# the manual\nargs = ["a"]\n'
KEYS = st.sampled_from(["a", "b", "c", "ü/*"])
LEAVES = st.sampled_from([1, "x", "//", None, 2.5])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(LEAVES, unique=True) | st.dictionaries(KEYS, inner), max_leaves=8)
SETTINGS = st.dictionaries(KEYS, VALUES)


def with_kyro(settings):
    return settings | {"first": True, "mcp": settings["mcp"] | {"kyro": {"args": ["serve"]}}, "hooks": {"Stop": ["x"]}}


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", COMMENTED),
        ("a.json", COMMENTED.replace("} // the", "}, // the").replace("\t}\n}", "\t},\n}")),
        ("a.json", '{"mcp": {"docs": 1}}'),
        ("a.toml", TOML),
    ],
)
def test_adding_and_removing_gives_back_the_same_bytes(name, text, saved):
    original = saved(text).encode()
    theirs = parse(original, name)
    installed = rewritten(original, name, with_kyro(theirs))
    assert parse(installed, name) == with_kyro(theirs)
    assert installed.count(b"the manual") == original.count(b"the manual")
    assert rewritten(installed, name, theirs) == original


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{\n  "ours": { // none yet\n    "list": [1 /* the manual */]\n  },\n  "docs": {"a": 1}\n}\n'),
        ("a.toml", "[ours]\n# none yet\nlist = [1]\n\n# the manual\n[docs]\na = 1\n"),
    ],
)
def test_a_comment_outlives_the_setting_that_held_it(name, text):
    result = rewritten(text.encode(), name, {"docs": {"a": 1}})
    assert parse(result, name) == {"docs": {"a": 1}}
    assert result.index(b"none yet") < result.index(b"the manual") < result.index(b"docs")


def sorted_lists(value):
    if isinstance(value, dict):
        return {key: sorted_lists(inner) for key, inner in value.items()}
    return sorted(value, key=repr) if isinstance(value, list) else value


@given(SETTINGS, SETTINGS, st.sampled_from([None, 0, 4]), st.sampled_from(["", " // note", " /* note */"]))
def test_any_change_gives_the_wanted_settings(old, new, indent, comment):
    text = "// Ours.\n" + json.dumps(old, indent=indent).replace("\n", f"{comment}\n")
    result = rewritten(text.encode(), "a.json", new)
    assert result.startswith(b"// Ours.\n")
    assert sorted_lists(parse(result, "a.json")) == sorted_lists(new)


@pytest.mark.parametrize(("name", "text", "cause"), [("a.json", "// x\n{\n,}", "line 3"), ("a.toml", "a =", "TOML")])
def test_a_damaged_file_is_named_with_its_cause(name, text, cause):
    with pytest.raises(KyroError) as refusal:
        parse(text.encode(), name)
    assert name in refusal.value.message and cause in refusal.value.message
