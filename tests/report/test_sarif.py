import gzip
import json
import random
from pathlib import Path

import jsonschema
import pytest

from reviewer.core.findings import NOWHERE, Edit, Evidence, Finding, Fix, Location, Report, Severity, Skipped
from reviewer.engine.jobs import Options, job_for
from reviewer.engine.review import Review
from reviewer.repo.snapshot import Snapshot
from reviewer.report import sarif

SCHEMA = json.loads((Path(__file__).parent / "sarif-schema/sarif-2.1.0-rtm.5.json").read_bytes())
BAD_DEVICE = "import torch\ntorch.cuda.set_device(torch.distributed.get_rank())\n"


def valid_run(text):
    document = json.loads(text)
    jsonschema.validate(document, SCHEMA)
    (run,) = document["runs"]
    assert {result["ruleId"] for result in run["results"]} == {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    return run


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical.get("region", {}).get("startLine")


def finding(message="Wrong.", rule="rank-as-device", severity=Severity.WARNING, path="a.py", **rest):
    return Finding(rule, severity, Location(path, 1, 1) if path else NOWHERE, message, fingerprint="f", **rest)


@pytest.fixture
def review(analyser):
    head = Snapshot.of({"README.md": b"", "a.py": b"x = 1\n"})
    return Review(job_for(head, Snapshot.of({"README.md": b""}), head, Options()), analyser)


def test_each_place_is_a_result_with_a_fingerprint_that_outlives_its_line(project):
    project.write({"a.py": BAD_DEVICE, "odd dir/ü#1:.py": BAD_DEVICE})
    before = valid_run(project.run("audit", "--format", "sarif", "--select", "rank-as-device").out)["results"]
    project.write({"a.py": f"\n# moved\n{BAD_DEVICE}".encode()})
    after = valid_run(project.run("audit", "--format", "sarif", "--select", "rank-as-device").out)["results"]
    assert [place(result["locations"][0]) for result in after] == [("a.py", 4), ("odd%20dir/%C3%BC%231%3A.py", 2)]
    assert [result["partialFingerprints"] for result in before] == [result["partialFingerprints"] for result in after]
    assert before[0]["partialFingerprints"] != before[1]["partialFingerprints"]


def test_a_clean_tree_has_an_empty_list_of_results_which_closes_old_alerts(review):
    assert valid_run(sarif.render(Report(), review))["results"] == []


def test_every_rule_has_the_texts_that_github_requires(review):
    ids = [*review.rules, "check:title", "hook:lint", "model", "ruff:F821"]
    run = valid_run(sarif.render(Report(tuple(finding(rule=rule) for rule in ids)), review))
    for rule in run["tool"]["driver"]["rules"]:
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["help"]["text"]


def test_proof_cause_fix_status_and_skips_are_kept(review):
    found = finding(
        evidence=(Evidence("defined here", "b.py", 7), Evidence("it printed", output="boom")),
        cause=Location("c.py", 3, 3),
        fix=Fix("Swap it", (Edit("a.py", 1, 1, "x = 2\n"), Edit("a.py", 2, 1, "y = 3\n")), safe=True),
        status="existing",
    )
    run = valid_run(sarif.render(Report((found,), skipped=(Skipped("d.py", "not text", required=True),)), review))
    (result,) = run["results"]
    assert result["message"]["text"] == "Wrong.\n- b.py:7: defined here\n- it printed\nboom"
    assert [place(location) for location in result["relatedLocations"]] == [("c.py", 3), ("b.py", 7)]
    assert result["baselineState"] == "unchanged"
    regions = [item["deletedRegion"] for item in result["fixes"][0]["artifactChanges"][0]["replacements"]]
    assert [(region["startLine"], region["endLine"]) for region in regions] == [(1, 2), (2, 2)]
    (notification,) = run["invocations"][0]["toolExecutionNotifications"]
    assert (notification["level"], place(notification["locations"][0])) == ("error", ("d.py", None))


def test_a_finding_about_the_whole_change_stands_on_a_changed_file(review):
    (result,) = valid_run(sarif.render(Report((finding(rule="check:title", path=""),)), review))["results"]
    assert place(result["locations"][0]) == ("a.py", 1)


def test_quoted_code_is_neither_a_placeholder_nor_a_link(review):
    report = Report((finding("`f'{0}'` and `steps[i](1)` in \udcff", path="\udcff.py"),))
    (result,) = valid_run(sarif.render(report, review))["results"]
    assert result["message"]["text"] == r"`f'{{0}}'` and `steps\[i\](1)` in \udcff"
    assert place(result["locations"][0]) == ("%FF.py", 1)


def test_past_the_limit_on_results_the_mildest_are_left_out_and_counted(review):
    report = Report((finding(severity=Severity.ERROR), *[finding(severity=Severity.NOTE)] * 25_001))
    (run,) = json.loads(sarif.render(report, review))["runs"]
    assert (len(run["results"]), run["results"][0]["level"], run["properties"]["complete"]) == (25_000, "error", False)
    assert "2 results did not fit" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_the_compressed_file_is_kept_under_the_limit_on_size(review, monkeypatch):
    monkeypatch.setattr(sarif, "MOST_COMPRESSED_BYTES", 20_000)
    noise = random.Random(0)
    text = sarif.render(Report(tuple(finding(noise.randbytes(500).hex()) for _ in range(100))), review)
    assert len(gzip.compress(text.encode())) <= 20_000
    assert 20 < len(valid_run(text)["results"]) < 100
