"""The manual builds with no broken link, and covers every public name."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import tidyval as tv
from tools import manual

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", folder]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return folder


def test_every_public_name_has_its_own_page(site):
    pages = {entry.label: entry.page for entry in manual.entries()}
    assert {f"tv.{name}" for name in tv.__all__} | {"caret.train", "tv.r.eval"} <= pages.keys()
    assert len({page.lower() for page in pages.values()}) == len(pages)
    for page in pages.values():
        assert "doc-contents" in (site / "reference" / page).with_suffix(".html").read_text("utf-8")


def test_a_generic_shows_the_arguments_and_examples_of_its_methods(site):
    page = (site / "reference" / "tidyval.fit.html").read_text("utf-8")
    text = re.sub(r"<[^>]+>", "", page)
    assert "For Workflow" in text
    assert "case_weights: " in text
    assert "<blockquote>" not in page


def test_a_class_links_to_its_verbs(site):
    page = (site / "reference" / "tidyval.Recipe-class.html").read_text("utf-8")
    assert 'href="tidyval.step_dummy.html"' in page


def test_the_site_loads_nothing_from_the_network(site):
    page = (site / "vignettes" / "01-get-started.html").read_text("utf-8")
    assert not re.findall(r'<(?:link|script|img)[^>]*="(?:https?:)?//', page)


def test_r_names_lead_to_their_counterparts():
    rows = {
        (name, package, entry.label) for name, package, entry in manual.r_names(manual.entries())
    }
    assert rows >= {
        ("vfold_cv", "rsample", "tv.vfold_cv"),
        ("set.seed", "base", "tv.set_seed"),
        ("read.csv", "utils", "tv.read_dot_csv"),
        ("sensitivity", "yardstick", "tv.sensitivity"),
        ("sensitivity", "caret", "caret.sensitivity"),
        ("vi", "vip", "tv.vi"),
    }


@pytest.mark.parametrize("page", ["README.md", "vignettes/README.md"])
def test_links_outside_the_manual_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#]+)", (ROOT / page).read_text("utf-8"))
    assert [link for link in links if not (ROOT / page).parent.joinpath(link).exists()] == []
