"""R source as Python. The translator itself is loaded on first use."""

from tidyval.core.errors import warn

__all__ = ["translate_r"]


def translate_r(text: str, *, with_r: bool = False) -> str:
    """Translate an R script, or an R Markdown or Quarto document, to a Python script.

    Nothing is run, and R is not needed. A statement with no sure translation is marked SKIPPED if
    it only shows something. Any other is marked NOT TRANSLATED, and a warning lists the lines.
    With `with_r`, the script runs both kinds in real R instead.

    >>> print(tv.translate_r("folds <- mtcars |> vfold_cv(v = 4)"))
    \"\"\"Translated from R by tidyval.\"\"\"
    <BLANKLINE>
    import tidyval as tv
    <BLANKLINE>
    mtcars = tv.data("mtcars")
    folds = tv.vfold_cv(mtcars, v=4)
    """
    from tidyval.translator.output import as_script
    from tidyval.translator.program import translate_program

    program = translate_program(text, with_r=with_r)
    if program.problems:
        warn("Some R was not translated:\n" + "\n".join(map(str, program.problems)))
    return as_script(program)
