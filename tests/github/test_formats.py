"""`--format markdown` and `--format github`."""

from markdown_it import MarkdownIt

from tests.github.pull import DEVICE, LOAD, WITH_FLAG_RULE

SELECT = ("--select", "torch-load,rank-as-device")


def test_markdown_for_an_audit(project):
    project.write({"io.py": LOAD, "gpu.py": DEVICE, "tests/test_io.py": LOAD, "binary.py": b"\0"})
    done = project.run("audit", "--format", "markdown", *SELECT)
    assert done.status == 1
    assert done.out.startswith("### ❌ Failed: 1 new error\n\n1 error, 1 warning, 1 note. The review is incomplete")
    blocks = [(token.info, token.content) for token in MarkdownIt().parse(done.out) if token.type == "fence"]
    assert blocks[0] == ("python", "return torch.load(path)\n")
    assert blocks[1] == ("diff", "-    return torch.load(path)\n+    return torch.load(path, weights_only=True)\n")
    assert "`tests/test_io.py:5`" in done.out.partition("Notes (1)")[2]
    assert "`binary.py`" in done.out.partition("Skipped (1)")[2]


def test_a_long_path_is_shortened_only_as_far_as_it_stays_unique(pull):
    folder = "a-rather-long-folder-name/recipes"
    pull.open({f"{folder}/first/model/io.py": "A = 1\n"}, {f"{folder}/second/model/io.py": LOAD})
    step = pull.run()
    assert f"[`…/second/model/io.py:5`]({pull.github.url}" in step.job_summary
    assert f"/{folder}/second/model/io.py#L5)" in step.job_summary


def test_markdown_for_a_clean_folder(project):
    project.write({"a.py": "A = 1\n"})
    assert project.run("audit", "--format", "markdown", *SELECT).out == "### ✅ Passed\n\nNo findings.\n"


def test_older_findings_are_folded_and_never_annotated(project):
    base = project.commit({"io.py": LOAD})
    project.commit({"io.py": LOAD.replace("    return", "    print(path)\n    return")})
    flags = ("diff", "--base", base, *SELECT, "--format")
    assert "Older findings in the code this touches (1)" in project.run(*flags, "markdown").out
    assert project.run(*flags, "github").out == ""


def test_annotations_come_worst_first_and_list_what_was_skipped(project):
    project.write({"io.py": LOAD, "##[group]\n::x.py": DEVICE, "binary.py": b"\0"})
    lines = project.run("audit", "--format", "github", *SELECT).out.splitlines()
    assert [line.split("::")[1] for line in lines] == [
        "error title=torch-load,file=io.py,line=5,endLine=5",
        "warning title=rank-as-device,file=## [group]%0A%3A %3Ax.py,line=5,endLine=5",
        "notice title=reviewer",
    ]


def test_a_runs_output_is_folded_and_reviewed_text_stays_inert(pull):
    output = "```|</details>|::error::boom|##[group]@octocat"
    pull.open(WITH_FLAG_RULE, {"a.txt": f"flag @octocat<img/src=x> output={output}\n"})
    step = pull.run()
    page = MarkdownIt().render(pull.threads[0]["body"].partition("\n")[2])
    assert "<strong>@\u200boctocat&lt;img/src=x&gt; is flagged.</strong>" in page
    assert "```\n&lt;/details&gt;\n::error::boom\n##[group]@octocat\n</code>" in page.partition("<summary>Evidence")[2]
    assert page.count("<details>") == page.count("</details>") == 2
    assert "##[" not in step.out
    assert not any(line.lstrip().startswith("::") for line in step.out.splitlines())


def test_the_summary_shows_what_a_config_edit_changes(pull):
    configs = {"conf/base.yaml": "lr: 0.1\n", "conf/run.yaml": "defaults:\n  - base\n  - _self_\nsteps: 5\n"}
    pull.open(configs, {"conf/base.yaml": "lr: 0.2\n"})
    pull.run()
    effects, _, walkthrough = pull.summary.partition("Effective config changes")[2].partition("Walkthrough")
    assert "conf/run.yaml" in effects
    assert "`lr` `0.1` → `0.2`" in walkthrough
