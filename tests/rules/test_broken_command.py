SELECT = ("--select", "broken-command", "--profile", "assertive")

BROKEN = {
    "lost.sh": ("python a.py \\\n  --seed 1\n  --steps 2", "has no backslash"),
    "doubled.sh": ("python a.py \\\\\n  --steps 2", "ends in two backslashes"),
    "space.sh": ("python a.py \\\n  --seed 1 \\ \n  a.b=2", "has something after its backslash"),
    "comment.sh": ("python a.py \\\n  # --seed 1 \\\n  --steps 2", "is followed by a comment"),
    "blank.sh": ("python a.py --seed 1 \\\n\n  --steps 2", "is followed by a blank line"),
    "glued.sh": ("python a.py --seed 1\\\n--steps 2", "the two words are joined"),
    "assigned.sh": ("python a.py \\\n  seed=1\n  steps=2", "has no backslash"),
    "Makefile": ("all:\n\tpython a.py \\\n\t  --seed 1\n\t  --steps 2", "has no backslash"),
    "json.sh": ("""python a.py --rope='{"a": [1, 2}'""", "not valid JSON"),
}
FINE = {
    "assignment.sh": "python a.py \\\n  seed=1\nsteps=2",
    "array.sh": 'A=(\n  --seed 1\n  # --steps 2\n  a.b=2\n)\npython a.py "${A[@]}"',
    "header.sh": "# python a.py\n#   --seed 1\n#   --steps 2",
    "unparsed.sh": "python a.py \\\n  --seed 1\n  --steps 2\nif then (",
    "json_with_a_variable.sh": 'python a.py --rope "{\\"a\\": $A}"',
    "listing.md": "```sh\ntotal 2.5\n-rw-r--r-- 1 a.pt\n```",
    "help.md": "```sh\npython a.py --help\n\n  --seed   The seed\n  --steps  How many\n```",
}


def test_each_break_is_named_and_correct_scripts_are_left_alone(project):
    findings = project.audit({path: text for path, (text, _) in BROKEN.items()} | FINE, *SELECT).findings
    messages = {one["path"]: finding["message"] for finding in findings for one in (finding, *finding["also"])}
    assert messages.keys() == BROKEN.keys()
    assert [path for path, (_, cause) in BROKEN.items() if cause not in messages[path]] == []


def test_a_page_gets_a_warning_with_a_fix(project):
    (finding,) = project.audit({"README.md": f"```sh\n{BROKEN['lost.sh'][0]}\n```"}, *SELECT).findings
    assert (finding["severity"], finding["fix"]["edits"][0]["text"]) == ("warning", "  --seed 1 \\\n")
