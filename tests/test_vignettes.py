"""The vignettes and the README show what their code gives, in Python and in R."""

import re
from pathlib import Path

import pytest

import tidyval as tv
from tidyval.testing import assert_r_parity
from tools import vignettes

ROOT = Path(__file__).parent.parent
VIGNETTES = sorted((ROOT / "vignettes").glob("[0-9]*.md"))
PAGES = [ROOT / "README.md", *VIGNETTES]
REMEDY = "If the change is meant, run `make vignettes` and read the prose again."


@pytest.fixture
def refresh(request):
    return request.config.getoption("refresh_vignettes")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_shows_what_its_code_gives(page, refresh, monkeypatch, tmp_path):
    # The same report, but with R's answers recorded.
    monkeypatch.setattr(tv.r, "cross_check", assert_r_parity)
    monkeypatch.chdir(tmp_path)
    problems = vignettes.run(page, refresh=refresh)
    assert not problems, "\n".join([*problems, REMEDY])


@pytest.mark.parametrize("page", VIGNETTES, ids=lambda page: page.stem)
def test_a_notebook_is_its_page(page, refresh):
    file = page.parent / "notebooks" / f"{page.stem}.ipynb"
    if refresh:
        file.write_text(vignettes.notebook(page), "utf-8")
    assert file.read_text("utf-8") == vignettes.notebook(page), REMEDY


def test_every_figure_is_shown():
    text = "".join(page.read_text("utf-8") for page in VIGNETTES)
    kept = {file.name for file in (ROOT / "vignettes" / "figures").iterdir()}
    assert kept == set(re.findall(r"\]\(figures/(.*\.png)\)", text))


def test_stale_output_is_found_and_refreshed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "Prose.\n\n```python\nprint('sum')\n1 + 1\n```\n\n```text\nsum\n3\n```\n\nEnd.\n"
    )
    assert vignettes.run(page, refresh=False) == ["page.md:3: the output is now\nsum\n2"]
    assert vignettes.run(page, refresh=True) == []
    assert page.read_text().endswith("```text\nsum\n2\n```\n\nEnd.\n")


def test_a_false_claim_about_r_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\n-7 // 2\n```\n\n```r\ntrunc(-7 / 2)\n```\n\n*R gives the same.*\n")
    (problem,) = vignettes.run(page, refresh=True)
    assert "-4, but -3.0 in R" in problem


def test_a_stale_figure_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```python\nimport plotnine as p9, polars as pl\n"
        "p9.ggplot(pl.DataFrame({'x': [1, 2]}), p9.aes('x', 'x')) + p9.geom_point()\n```\n"
        "\n![Points](points.png)\n"
    )
    assert vignettes.run(page, refresh=True) == []
    page.write_text(page.read_text().replace("[1, 2]", "[1, 3]"))
    (problem,) = vignettes.run(page, refresh=False)
    assert "points.png no longer shows" in problem
