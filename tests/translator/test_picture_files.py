"""A translation writes the picture files that R would."""

import pytest
from matplotlib.image import imread

import tidyval as tv

PLOT = "ggplot(mtcars, aes(wt, mpg)) + geom_point()"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_device_takes_the_pictures_until_it_is_closed(run, tmp_path):
    run(f"png('a%02d.png', 300, 200)\nplot(1:3)\nlines(3:1)\n{PLOT}\ndev.off()")
    assert [imread(file).shape[:2] for file in sorted(tmp_path.iterdir())] == [(200, 300)] * 2
    assert (tmp_path / "a02.png").exists()


def test_a_pdf_has_a_page_for_each_picture(run, tmp_path):
    run("pdf(file = 'a.pdf', width = 3)\nfor (i in 1:3) hist(mtcars[[i]])\ndev.off()")
    assert b"/Count 3" in (tmp_path / "a.pdf").read_bytes()


@pytest.mark.filterwarnings("ignore:.*non-interactive")
def test_ggsave_writes_the_plot_that_is_named_or_else_the_last(run, tmp_path):
    size = "width = 2, height = 3, dpi = 50"
    run(f"""p <- {PLOT}
        ggsave('made.png', {size})
        p + geom_line()
        ggsave('shown.png', {size})
        ggsave(plot = p, filename = 'named.png', path = '.', {size})""")
    made, shown, named = (imread(tmp_path / f"{name}.png") for name in ("made", "shown", "named"))
    assert made.shape[:2] == (150, 100)
    assert (made == named).all() and (made != shown).any()


def test_no_earlier_plot_is_saved_in_place_of_one_that_was_skipped():
    script = tv.translate_r(f"{PLOT}\n{PLOT} + geom_unheard_of()\nggsave('a.png')")
    assert "graphics.ggsave" not in script and "SKIPPED (line 3)" in script


@pytest.mark.filterwarnings("ignore:.*non-interactive")
def test_a_folder_that_is_not_there_stops_no_script(run):
    with pytest.warns(tv.TidyvalWarning, match="not drawn.*absent"):
        assert run("png('absent/a.png')\nplot(1:3)\ndev.off()\nx <- 1")["x"] == 1
