from playwright.sync_api import expect

LOAD = "import torch\n\nstate = torch.load('{}.pt')\n"
MARKUP = "</script><img src=x onerror=document.title='run'>"


def test_the_page_tells_each_finding_along_the_timeline(project, show):
    project.commit({"requirements.txt": "torch==2.1\n"})
    project.commit({"a.py": LOAD.format("a"), "b.py": LOAD.format("b")}, MARKUP)
    project.commit({"c.py": LOAD.format("c")})
    fix = project.commit({"a.py": LOAD.format("a").replace(")", ", weights_only=True)")}, "Load weights only")
    project.commit({"b.py": None})
    page = show(project.run("replay", "--select", "torch-load", "--format", "html").out)

    expect(page.locator("h1")).to_have_text(
        "1 bug that you later fixed would have been stopped in review, at 0.6 comments a commit."
    )
    expect(page.locator(".tile")).to_have_text(["1later fixed", "1still standing", "1deleted with their code"])
    expect(page.locator(".moment")).to_have_count(5)
    expect(page.locator(".axis.blocked")).to_have_count(2)
    expect(page.locator(".moment:nth-child(4) .fixes .fixed")).to_be_visible()
    expect(page.locator(".sums tbody td")).to_have_text(["3", "3", "1", "1", "-", "1", "-", "50%", "-"])

    fate = page.locator(".fate.fixed")
    expect(fate).to_contain_text(f"fixed after under an hour and 2 commits: {fix[:9]} Load weights only")
    expect(fate).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    track, life = (fate.locator(part).bounding_box() for part in (".life", ".life i"))
    assert [round(5 * length / track["width"]) for length in (life["x"] - track["x"], life["width"])] == [1, 3]

    page.click(".moment:nth-child(2)")
    expect(page.locator(".story .path")).to_have_text(["a.py:3", "b.py:3"])
    page.click(".tile.deleted")
    expect(page.locator(".story .path")).to_have_text(["b.py:3"])
    page.click("text=Show all")
    expect(page.locator(".story")).to_have_count(3)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_quiet_history_has_a_page_too(project, show):
    project.commit({"a.txt": ""})
    page = show(project.run("replay", "--select", "torch-load", "--format", "html").out)
    expect(page.locator("h1")).to_have_text("No error or warning would have been raised on 1 commit.")
    expect(page.locator(".moment")).to_have_count(1)
