"""Text as lists of tokens, and the steps that change such lists."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from tidyval.core.arguments import (
    check_choice,
    check_flag,
    check_function,
    check_number,
    check_options,
    check_string,
    check_strings,
    check_whole,
)
from tidyval.core.corrections import note_correction
from tidyval.core.errors import ArgumentError, DataError
from tidyval.core.frozen import frozen
from tidyval.core.series import unnamed
from tidyval.recipes.column_types import NOMINAL
from tidyval.recipes.define import add_step
from tidyval.recipes.shapes import ColumnStep
from tidyval.recipes.specification import Recipe
from tidyval.recipes.step import Row, Training
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selection

TOKENS = pl.List(pl.String)

# Words by Unicode's annex 29: some marks join letters to letters, and others digits to digits.
_SINGLE = r"[\p{Han}\p{Hiragana}]"
_LETTERS = rf"(?:[\p{{Alphabetic}}--{_SINGLE}][\p{{M}}\u00ad\u200c\u200d]*)+"
WORD = rf"(?:{_LETTERS}(?:['.:\u2018\u2019\u00b7]{_LETTERS})*|\d+(?:['.,;\u2019]\d+)*|_)+|{_SINGLE}"
_TOKEN_OPTIONS: dict[str, dict[str, Any]] = {
    "words": {"lowercase": True},
    "characters": {"lowercase": True},
    "ngrams": {"lowercase": True, "n": 3, "n_min": None, "ngram_delim": " "},
    "lines": {},
}
_LONGEST_NGRAM = 100


def tokens_of(column: pl.Series) -> pl.Series:
    """The column without its name, and with no tokens where it is missing."""
    if column.dtype != TOKENS:
        raise DataError(f"Column {column.name!r} must hold tokens. Call step_tokenize() first.")
    return unnamed(column).fill_null([]) if column.has_nulls() else unnamed(column)


def flat(tokens: pl.Series) -> pl.Series:
    """All the tokens of all the rows."""
    return tokens.explode(empty_as_null=False)


def _kept(column: pl.Series, is_kept: pl.Expr) -> pl.Series:
    return tokens_of(column).list.filter(is_kept).alias(column.name)


def ngrams(tokens: pl.Series, shortest: int, longest: int, delim: str) -> pl.Series:
    def of_size(size: int) -> pl.Expr:
        joined = pl.concat_str([pl.element().shift(-at) for at in range(size)], separator=delim)
        return pl.first().list.eval(joined.drop_nulls())

    sizes = range(shortest, longest + 1)
    return tokens.to_frame().select(pl.concat_list(map(of_size, sizes))).to_series()


@frozen
class Tokenize(ColumnStep[None]):
    name = "tokenize"
    title = "Tokenization for"
    accepts = NOMINAL
    converts_text = reads_documents = True
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String}

    token: str
    options: Mapping[str, Any] | None
    custom_token: Callable[[list[str]], Iterable[Sequence[str]]] | None

    def check(self) -> None:
        check_choice(self.token, "token", _TOKEN_OPTIONS)
        options = check_options(self.options, _TOKEN_OPTIONS[self.token])
        check_flag(options.get("lowercase", True), "lowercase")
        check_string(options.get("ngram_delim", ""), "ngram_delim")
        longest = check_whole(options.get("n", 1), "n", 1, _LONGEST_NGRAM)
        check_whole(options.get("n_min") or 1, "n_min", 1, longest)
        if self.custom_token is not None:
            check_function(self.custom_token, "custom_token")
            if self.options or self.token != "words":
                raise ArgumentError("`custom_token` replaces `token` and `options`. Remove them.")

    def transform(self, column: pl.Series, learned: None) -> pl.Series:
        if column.has_nulls():
            note_correction("missing text has no tokens")
        text = unnamed(column).cast(pl.String).fill_null("")
        if self.custom_token is not None:
            lists = list(self.custom_token(text.to_list()))
            if len(lists) != len(text) or any(isinstance(each, str) for each in lists):
                raise ArgumentError("`custom_token` must give a list of strings for each text.")
            return pl.Series(column.name, [list(each) for each in lists], TOKENS)
        options = check_options(self.options, _TOKEN_OPTIONS[self.token])
        text = text.str.to_lowercase() if options.get("lowercase") else text
        patterns = {"lines": r"[^\r\n]+", "characters": r"[^\p{P}\s\p{M}]\p{M}*"}
        found = pl.first().str.extract_all(patterns.get(self.token, WORD))
        # Only this engine shares the rows of one column among the cores.
        tokens = text.to_frame().lazy().select(found).collect(engine="streaming").to_series()
        if self.token == "ngrams":
            shortest = int(options["n_min"] or options["n"])
            tokens = ngrams(tokens, shortest, int(options["n"]), options["ngram_delim"])
        return tokens.alias(column.name)

    def tidy_column(self, learned: None) -> Iterable[Row]:
        return [(self.token,)]


@verb("textrecipes")
def step_tokenize(
    recipe: Recipe,
    *terms: Selection,
    options: Mapping[str, Any] | None = None,
    token: str = "words",
    custom_token: Callable[[list[str]], Iterable[Sequence[str]]] | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Split text into lists of tokens: "words", "characters", "ngrams" or "lines".

    `options` may set `lowercase` (True), and for n-grams `n` (3), `n_min` and `ngram_delim`.
    `custom_token` is your own function from a list of texts to a list of lists. Missing text has
    no tokens. End with `step_tf`, `step_tfidf` or `step_texthash`, which make numbers.

    >>> rec = tv.recipe("~ x", pl.DataFrame({"x": ["It's 3.5 km, uphill."]})).step_tokenize("x")
    >>> rec.prep().bake(None)["x"].to_list()
    [["it's", '3.5', 'km', 'uphill']]
    """
    return add_step(recipe, Tokenize(token, options, custom_token, terms=terms, skip=skip, id=id))


@cache
def _english_stop_words() -> list[str]:
    lines = Path(__file__).with_name("stop_words.txt").read_text("utf-8").splitlines()
    return [word for line in lines if not line.startswith("#") for word in line.split()]


@frozen
class StopWords(ColumnStep[None]):
    name = "stopwords"
    title = "Stop word removal for"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.String, "keep": pl.Boolean}

    keep: bool
    words: tuple[str, ...] | None

    def check(self) -> None:
        check_flag(self.keep, "keep")

    def transform(self, column: pl.Series, learned: None) -> pl.Series:
        words = _english_stop_words() if self.words is None else self.words
        return _kept(column, pl.element().is_in(pl.Series([words], dtype=TOKENS)) == self.keep)

    def tidy_column(self, learned: None) -> Iterable[Row]:
        return [("snowball" if self.words is None else "custom", self.keep)]


@verb("textrecipes")
def step_stopwords(
    recipe: Recipe,
    *terms: Selection,
    language: str = "en",
    keep: bool = False,
    stopword_source: str = "snowball",
    custom_stopword_source: Sequence[str] | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Remove common words from tokens, or with `keep=True` all the others.

    The words are Snowball's English list. For another `language` or `stopword_source`, pass the
    words as `custom_stopword_source`.
    """
    words = custom_stopword_source
    if words is not None:
        words = check_strings(words, "custom_stopword_source")
    elif language not in ("en", "english") or stopword_source != "snowball":
        raise ArgumentError(
            "Only Snowball's English stop words are built in. For another `language` or "
            "`stopword_source`, pass the words as `custom_stopword_source`."
        )
    return add_step(recipe, StopWords(keep, words, terms=terms, skip=skip, id=id))


@frozen
class Stem(ColumnStep[None]):
    name = "stem"
    title = "Stemming for"
    tidy_columns: ClassVar = {"terms": pl.String, "is_custom_stemmer": pl.Boolean}

    language: str
    custom_stemmer: Callable[[list[str]], Iterable[str]] | None

    def check(self) -> None:
        import snowballstemmer

        check_choice(self.language, "language", snowballstemmer.algorithms())
        if self.custom_stemmer is not None:
            check_function(self.custom_stemmer, "custom_stemmer")

    def transform(self, column: pl.Series, learned: None) -> pl.Series:
        import snowballstemmer

        tokens = tokens_of(column)
        words = flat(tokens).drop_nulls().unique(maintain_order=True)
        stem = self.custom_stemmer or snowballstemmer.stemmer(self.language).stemWords
        stems = pl.Series(list(stem(words.to_list())), dtype=pl.String)
        if len(stems) != len(words):
            raise ArgumentError("`custom_stemmer` must give one string for each word.")
        return tokens.list.eval(pl.element().replace(words, stems)).alias(column.name)

    def tidy_column(self, learned: None) -> Iterable[Row]:
        return [(self.custom_stemmer is not None,)]

    def untrained_rows(self) -> Iterable[Row]:
        return [(label, self.custom_stemmer is not None) for label in self.labels()]


@verb("textrecipes")
def step_stem(
    recipe: Recipe,
    *terms: Selection,
    options: Mapping[str, Any] | None = None,
    custom_stemmer: Callable[[list[str]], Iterable[str]] | None = None,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Cut tokens down to their stems, by Porter's rules for English.

    `options={"language": "german"}` picks another of Snowball's stemmers. `custom_stemmer` is your
    own function from a list of words to their stems.
    """
    if options and custom_stemmer is not None:
        raise ArgumentError("`custom_stemmer` takes no `options`. Leave them out.")
    language = check_options(options, {"language": "porter"})["language"]
    return add_step(recipe, Stem(language, custom_stemmer, terms=terms, skip=skip, id=id))


@frozen
class Ngram(ColumnStep[None]):
    name = "ngram"
    title = "N-grams for"

    num_tokens: int
    min_num_tokens: int
    delim: str

    def check(self) -> None:
        longest = check_whole(self.num_tokens, "num_tokens", 1, _LONGEST_NGRAM)
        check_whole(self.min_num_tokens, "min_num_tokens", 1, longest)
        check_string(self.delim, "delim")

    def transform(self, column: pl.Series, learned: None) -> pl.Series:
        sizes = int(self.min_num_tokens), int(self.num_tokens)
        return ngrams(tokens_of(column), *sizes, self.delim).alias(column.name)


@verb("textrecipes")
def step_ngram(
    recipe: Recipe,
    *terms: Selection,
    num_tokens: int = 3,
    min_num_tokens: int = 3,
    delim: str = "_",
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Replace tokens by their runs of `min_num_tokens` to `num_tokens`, joined by `delim`."""
    step = Ngram(num_tokens, min_num_tokens, delim, terms=terms, skip=skip, id=id)
    return add_step(recipe, step)


@frozen
class TokenFilter(ColumnStep[pl.Series]):
    name = "tokenfilter"
    title = "Text filtering for"
    tidy_columns: ClassVar = {"terms": pl.String, "value": pl.Float64}

    max_times: float
    min_times: float
    percentage: bool
    max_tokens: float

    def check(self) -> None:
        most = 1 if check_flag(self.percentage, "percentage") else math.inf
        check_number(
            self.min_times, "min_times", 0, check_number(self.max_times, "max_times", 0, most)
        )
        if self.max_tokens != math.inf:
            check_whole(self.max_tokens, "max_tokens", 0)

    def learn_column(self, column: pl.Series, training: Training) -> pl.Series:
        counts = flat(tokens_of(column)).drop_nulls().alias("token").value_counts()
        times = pl.col("count") / (pl.col("count").sum() if self.percentage else 1)
        allowed = counts.filter(times.is_between(self.min_times, self.max_times))
        if allowed.height < self.max_tokens < math.inf:
            self.warn(f"`max_tokens` is {self.max_tokens}, but there are only {allowed.height}.")
        ranked = allowed.sort("count", "token", descending=[True, False])["token"]
        return ranked.head(int(min(self.max_tokens, len(ranked))))

    def transform(self, column: pl.Series, learned: pl.Series) -> pl.Series:
        return _kept(column, pl.element().is_in(learned.implode()))

    def tidy_column(self, learned: pl.Series) -> Iterable[Row]:
        return [(self.max_tokens,)]


@verb("textrecipes")
def step_tokenfilter(
    recipe: Recipe,
    *terms: Selection,
    max_times: float = math.inf,
    min_times: float = 0,
    percentage: bool = False,
    max_tokens: float = 100,
    skip: bool = False,
    id: str | None = None,
) -> Recipe:
    """Keep the `max_tokens` commonest tokens of those seen `min_times` to `max_times` in training.

    With `percentage`, those two are shares of all the tokens, from 0 to 1.
    """
    step = TokenFilter(max_times, min_times, percentage, max_tokens, terms=terms, skip=skip, id=id)
    return add_step(recipe, step)
