"""Sessions, and handles to R's objects."""

import io
import pickle

import numpy as np
import polars as pl
import pytest
from PIL import Image

import tidyval as tv
from tidyval import r
from tidyval.r.session import error_of
from tidyval.random.stream import Position, current_stream
from tidyval.rbase.values import labelled

pytestmark = pytest.mark.requires_r
CARS = tv.data("mtcars")


@pytest.fixture(scope="module")
def session():
    with r.Session() as session:
        yield session


def test_variables_packages_and_options_last(session):
    session.run("library(splines); options(digits = 3); z <- n + 1; a <- 2", n=1)
    assert session.eval("ncol(bs(1:9, df = 4)) + z") == 6
    assert session.run("pi").text == "[1] 3.14\n"
    assert [name for name in session if name in "nza"] == ["n", "z", "a"]
    assert r.eval('exists("z")') is False
    with pytest.raises(tv.ArgumentError, match="no variable 'zz'"):
        session["zz"]


def test_text_messages_and_errors(session, capsys):
    output = session.run('x <- 1; x; invisible(2); cat("<é>"); message("note")')
    assert (output.text, output.messages) == ("[1] 1\n<é>", "note\n")
    assert "&lt;é&gt;" in output._repr_html_()
    with pytest.raises(r.RError, match="boom"):
        session.show('y <- 5; cat("before"); stop("boom")')
    assert capsys.readouterr().out == "before" and session["y"] == 5
    with pytest.warns(tv.TidyvalWarning, match="NaNs"):
        session.run("sqrt(-1)")


def test_a_function_of_the_users_masks_none_of_the_bridges(session):
    session.run("lapply <- eval <- parse <- function(...) stop('mine')")
    assert session.eval("list(a = 1)") == {"a": 1}
    session.run("rm(lapply, eval, parse)")


def test_each_page_is_one_plot(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def count(code):
        return len(session.run(code).plots)

    assert count("par(mfrow = c(1, 2))") == 0
    assert count("plot(1:3); plot(3:1); par(mfrow = c(1, 1))") == 1
    assert count("for (i in 1:2) plot(i)") == 2
    assert [count("abline(h = 2)"), count("1 + 1"), count("par(cex = 1)")] == [1, 0, 0]
    assert count("png('own.png'); plot(1); dev.off()") == 0
    assert count("dev.off(); lattice::xyplot(1 ~ 1); hist(1:3); dev.off()") == 2
    (plot,) = session.run("plot(1:3)").plots
    assert np.asarray(Image.open(io.BytesIO(plot._repr_png_())).convert("RGBA"))[..., :3].min() == 0
    plot.show()
    assert [file.name for file in tmp_path.iterdir()] == ["own.png"]


def test_the_stream_is_shared(session):
    expected = r.eval("set.seed(5); runif(1003)")
    tv.set_seed(5)
    drawn = [*tv.runif(1), *session.eval("runif(1000)"), *tv.runif(1), session.eval("runif(1)")]
    assert drawn == expected and current_stream().position == Position(5, 1003)
    session.run("set.seed(5); runif(2)")
    assert current_stream().position == Position(5, 2) and tv.runif(1)[0] == expected[2]
    session.run("withr::with_seed(9, runif(1))")
    assert current_stream().position == Position(5, 3)
    session.run("base::set.seed(5); for (i in 1:3) withr::with_seed(i, runif(1))")
    assert current_stream().position == Position(5, 0)
    session.run("set.seed(NULL); state <- .Random.seed")
    assert tv.runif(1)[0] == session.eval(".Random.seed <- state; runif(1)")


def test_the_users_own_sink_lasts(session, tmp_path):
    assert session.run("sink(path); 1", path=str(tmp_path / "log")).text == ""
    assert session.run("2; sink(); 3; closeAllConnections(); 4").text == "[1] 3\n[1] 4\n"
    assert (tmp_path / "log").read_text() == "[1] 1\n[1] 2\n"


def test_a_plot_draws_its_random_numbers_once(session):
    expected = r.eval("set.seed(1); jitter(1:5); runif(1)")
    assert session.run("set.seed(1); plot(jitter(1:5))").plots and tv.runif(1)[0] == expected


def test_values_cross_both_ways(session):
    named = tv.data("mtcars", rownames="car")
    session.set("cars", named, rownames="car")
    assert session.eval('cars["Valiant", "mpg"]') == 18.1
    assert session.get("cars", rownames="car").equals(named)
    assert session.eval("is.numeric(v) && v[['b']] == 2", v=r.Named(a=1, b=2))
    matrix = labelled(np.eye(2), [], ["a", "b"])
    assert session.eval("is.null(rownames(m)) && m[2, 'b'] == 1", m=matrix)
    session.run("counts <- table(cars$cyl); half <- function(x) x / 2")
    assert session.eval("names(back)", back=session["counts"]).to_list() == ["4", "6", "8"]
    fit = session.eval("lm(mpg ~ half(wt), cars)")
    assert np.allclose(fit.predict(CARS), session.eval("unname(fitted(f))", f=fit), rtol=1e-12)


def test_a_session_that_runs_out_of_time_starts_anew():
    with r.Session(timeout=2, warnings="messages") as session:
        assert session.run("x <- sqrt(-1)").messages == "Warning: NaNs produced\n"
        with pytest.raises(r.RError, match="variables are lost"):
            session.run("repeat {}")
        assert session.names() == []


def test_eval_gives_handles_and_takes_them_back():
    found = r.eval("list(n = 3, fit = lm(mpg ~ wt, cars))", cars=CARS)
    fit = pickle.loads(pickle.dumps(found["fit"]))
    assert (found["n"], fit.classes) == (3, ("lm",)) and "Coefficients" in repr(fit)
    assert fit["coefficients"] == r.eval("coef(fit)", fit=fit)
    assert "conf.low" in tv.tidy(fit, conf_int=True).columns
    assert len(tv.predict(fit, new_data=CARS.head(3))) == 3
    with pytest.raises(AttributeError, match=r"object\['residuals_'\]"):
        fit.residuals_()
    with pytest.raises(tv.ArgumentError, match="selector"):
        tv.bake(fit, CARS, tv.all_predictors())


def test_tidyvals_objects_go_to_r():
    fit = tv.workflow(tv.recipe("mpg ~ wt", CARS).step_log("wt"), tv.linear_reg()).fit(CARS)
    theirs = r.eval("predict(fit, cars)", fit=fit, cars=CARS)
    assert np.allclose(theirs[".pred"], fit.predict(CARS)[".pred"], rtol=1e-10)
    folds = tv.vfold_cv(CARS, v=3)
    back = r.eval("both[[2]]", both=[fit, folds])
    assert back.has_rows_of(folds) and isinstance(back.data, pl.DataFrame)


@pytest.mark.parametrize(
    "code",
    [
        "library(no.such)",
        "rlang::check_installed('no.such')",
        "stop('Please install the no.such package to use this engine.')",
    ],
)
def test_a_missing_package_names_the_command(code):
    with pytest.raises(r.RError, match=r"tidyval r install no\.such$"):
        r.eval(code)
    assert "install" not in str(error_of("The package was built under another R"))


@pytest.mark.requires_r
def test_r_finds_the_selectors_of_a_recipe_that_it_is_given():
    recipe = tv.recipe("mpg ~ wt", tv.data("mtcars")).step_center(tv.all_numeric_predictors())
    baked = tv.r.eval("recipes::bake(recipes::prep(recipe), NULL)", recipe=recipe)
    assert baked["wt"].to_list() == pytest.approx(recipe.prep().bake(None)["wt"].to_list())
