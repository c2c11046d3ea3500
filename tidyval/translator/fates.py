"""What becomes of each top-level statement, and the lines that say so."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from tidyval.rlang.syntax.lexer import comments_in
from tidyval.rlang.syntax.nodes import Node
from tidyval.translator import library, statements
from tidyval.translator.blockers import all_blockers
from tidyval.translator.code import Code, Kind, Lacking, Untranslatable, on_show, stored
from tidyval.translator.documents import Part
from tidyval.translator.families.base import shown
from tidyval.translator.families.graphics import ADDING
from tidyval.translator.families.predictions import may_hold_predictions
from tidyval.translator.families.session import attach_in_bulk
from tidyval.translator.frame_uses import SureFrames, used_as_frames
from tidyval.translator.harmless import calls_in
from tidyval.translator.in_r import Crossing
from tidyval.translator.layout import after_blank_line, comment, comments_before, indented, rendered
from tidyval.translator.outline import Statement
from tidyval.translator.picture_seeds import PictureSeeds, drawing
from tidyval.translator.statements import Showing
from tidyval.translator.survey import DEVICES
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import is_call, operands_of, without_pipes

_DRAWS_VARIABLE = re.compile(r"graphics\.draw\([\w |/]+\)( +#.*)?")
_READS_A_PART = re.compile(r"rbase\.(element|index|pluck|as_tibble)\(")
"""Only the run can tell whether the value has the parts that R's has."""


class Fate(Enum):
    SKIPPED = "SKIPPED"
    IN_R = "IN R"
    NOT_TRANSLATED = "NOT TRANSLATED"


class Note(NamedTuple):
    """One reason why the statement that begins on line `start` has no Python of its own."""

    line: int
    reason: str
    file: str | None = None
    fate: Fate = Fate.NOT_TRANSLATED
    start: int = 0

    @property
    def place(self) -> str:
        return f"line {self.line}" if self.file is None else f"line {self.line} of {self.file}"

    @property
    def marker(self) -> list[str]:
        return comment(f"{self.fate.value} ({self.place}): {self.reason}")

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(frozen=True)
class Cell:
    """A part of the source and, if it is code, the lines of Python for each statement."""

    part: Part
    blocks: list[list[str]] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def python(self) -> str:
        return "\n".join(line for block in self.blocks for line in block).strip("\n")

    @property
    def statements(self) -> list[str]:
        """The Python of each statement. A block before it holds its comments and its data sets."""
        pairs = zip(self.blocks[:-2:2], self.blocks[1:-2:2], strict=True)
        return ["\n".join([*above, *own]) for above, own in pairs]

    @property
    def ending(self) -> str:
        return "\n".join(self.blocks[-1])


class Fates:
    """One pass over a program's parts, in order."""

    def __init__(
        self,
        t: Translator,
        running: list[Statement],
        *,
        notebook: bool,
        with_r: bool,
        is_knitted: bool,
    ) -> None:
        self.t, self.notebook, self.is_knitted = t, notebook, is_knitted
        self.crossing = Crossing(t) if with_r else None
        nodes = [each.node for each in running]
        t.frames, t.sure_frames = used_as_frames(nodes), SureFrames(nodes)
        self.seeds = PictureSeeds()
        t.seeds = lambda node, is_shown: drawing(self.seeds.drawn_by(t, node, is_shown))
        self.skipped: set[str] = set()
        self.figure_is_lost = False
        """Whether the base plot that `lines` and the like would add to was not drawn in Python."""
        self.part = Part("", 1)
        self.line_ends: list[int] = []

    def cell(self, part: Part, found: list[Statement]) -> Cell:
        if part.obstacle is not None:
            note = Note(part.line, part.obstacle, part.file, start=part.line)
            return Cell(part, [note.marker + comment(part.text)], [note] * (not part.is_optional))
        cell, t = Cell(part), self.t
        if not part.is_code:
            return cell
        self._enter(part, found)
        outside = None if part.runs else t.scopes[0].variables
        files = dict(t.saved), t.folder
        if outside is not None:
            # Chunks that are not run often continue one another.
            t.scopes[0].variables = t.unrun | outside
        for each in found:
            self._add(cell, each, is_last=each is found[-1])
        cell.blocks.append(comments_before(t, len(part.text)))
        cell.blocks.append(drawing(self.seeds.to_paint_again * self.is_knitted))
        self.seeds.to_paint_again = 0
        if outside is not None:
            t.unrun, t.scopes[0].variables = t.scopes[0].variables, outside
            t.saved, t.folder = files
            cell.notes.clear()
        return cell

    def _enter(self, part: Part, found: list[Statement]) -> None:
        self.part, self.t.source = part, part.text
        self.line_ends = [end.start() for end in re.finditer("\n", part.text)]
        body = operands_of(found[0].source, "if")[1] if part.is_conditional else None
        self.t.chunk_body = body.span if body else None
        self.t.comments = comments_in(part.text)

    def _add(self, cell: Cell, each: Statement, is_last: bool) -> None:
        t, part, span = self.t, self.part, each.source.span
        crossing = self.crossing if part.runs else None
        text = part.text[span.start : span.end]
        above = comments_before(t, span.start)
        above += [""] * after_blank_line(part.text, span.start)
        t.step_comments, t.loads, t.undefined = [], [], []
        if each.assignment is None:
            # A loop may come back to an earlier line with a later value.
            self._note_values(each)
        seeds = self.seeds.drawn_by(t, each.node, part.prints) if part.runs else 0
        t.skipped = [] if part.runs and not (crossing or each.expendable) else None
        t.only_shows = each.expendable and not each.is_idle
        is_shown_bare = self.notebook and is_last and not (self.seeds.to_paint_again or crossing)
        is_shown_bare = is_shown_bare and not (t.saves_pictures and each.shows)
        try:
            lines = self._translated(each, bare=is_shown_bare and not (part.may_fail or seeds))
        except Untranslatable as refusal:
            notes = self._notes(each, refusal)
            lines = [line for note in notes for line in note.marker]
            if crossing is not None and notes[0].fate is Fate.IN_R:
                lines += crossing.run(each, part)
            else:
                lines += [*comment(text), *self._in_place_of(each, notes[0]), *drawing(seeds)]
        else:
            notes = [self._note(each, name.node, name.reason) for name in t.undefined]
            missing = [
                line
                for note, (name, _) in zip(notes, t.undefined, strict=True)
                for line in (*note.marker, f"{t.names.of(name)} = NotImplemented")
            ]
            skips = [self._note(each, s.node, str(s), Fate.SKIPPED) for s in t.skipped or ()]
            missing += [line for note in skips for line in note.marker]
            notes += skips
            if crossing is not None:
                lines = crossing.translated(each, part, [*lines, *drawing(seeds)])
            else:
                lines = [*missing, *self._guarded(each, lines), *drawing(seeds)]
            self.skipped.difference_update(each.writes)
        self._note_values(each)
        self._note_plot(each, lines, is_whole=not notes)
        cell.blocks.extend([[*above, *t.loads], lines])
        cell.notes.extend(notes)

    def _note_values(self, each: Statement) -> None:
        t = self.t
        if may_hold_predictions(t, each.node):
            t.predictions.update(each.writes)
        t.note_constant(each.writes, each.assignment)
        for name in each.writes:
            t.own_functions.pop(name, None)
        if each.defines_function:
            t.own_functions[each.writes[0]] = each.is_inert

    def _note_plot(self, each: Statement, lines: list[str], *, is_whole: bool) -> None:
        t, name = self.t, each.assignment[0] if each.assignment else ""
        if name and (t.variable(name) or Code("")).kind is Kind.PLOT:
            t.last_plot = name
        elif each.shows and not is_whole and not _saves_picture(each):
            t.last_plot = None
        elif any("graphics.draw(" in line for line in lines) and not each.defines_function:
            t.last_plot = ""

    def _translated(self, each: Statement, bare: bool) -> list[str]:
        t, is_block = self.t, is_call(each.node, "if", "{")

        def show(code: Code) -> list[str]:
            if code.kind is not Kind.NOTHING and self.part.prints:
                code = stored(code) if code.kind is Kind.ROWS else code
                code = on_show(code) if bare and not is_block else shown(t, code)
            return [rendered(t, code.text)] if code.text else []

        if attach_in_bulk(t, each.node):
            comments_before(t, each.source.span.end)
            return []
        if self.part.runs and (obstacle := self._obstacle(each)):
            raise _Dependent(obstacle)
        lines = statements.statement(
            t, without_pipes(each.source), Showing(show), is_outermost=True
        )
        _check_syntax(lines)
        is_for_picture = each.expendable and not each.is_idle
        can_do_without = is_for_picture or (each.expendable and _may_be_a_packages(t))
        if t.undefined and self.part.runs and (self.crossing or can_do_without):
            raise Untranslatable(t.undefined[0].reason, t.undefined[0].node)
        if any("graphics." in line for line in lines) and not _only_adds(each):
            self.figure_is_lost = False
        return lines[lines[:1] == [""] :]

    def _obstacle(self, each: Statement) -> str | None:
        if self.figure_is_lost and _only_adds(each) and (each.expendable or self.crossing):
            return "it adds to a plot that Python did not draw"
        if self.crossing is not None and _saves_picture(each):
            return "either language may draw the picture that it saves"
        if self.crossing is not None:
            return self.crossing.obstacle(each)
        lost = sorted(each.reads & self.skipped) if not is_call(each.node, "rm") else []
        return f"`{lost[0]}` was skipped" if lost and each.expendable else None

    def _guarded(self, each: Statement, lines: list[str]) -> list[str]:
        if self.part.may_fail and any(lines):
            return ["with rbase.error_shown():", *indented(lines)]
        if lines and _DRAWS_VARIABLE.fullmatch(lines[-1]):
            return lines
        draws = any(mark in line for line in lines for mark in (".show()", "graphics.", "p9."))
        draws = draws or any("autoplot(" in line for line in lines)
        shows = any(".show()" in line or "graphics.draw(" in line for line in lines)
        is_for_picture = shows or not (each.is_idle or self.notebook)
        if each.expendable and draws and is_for_picture and not each.defines_function:
            return ["with graphics.picture():", *indented(lines)]
        is_look = each.is_idle and not (each.writes or self.notebook)
        if is_look and any(map(_READS_A_PART.search, lines)):
            return ["with rbase.look():", *indented(lines)]
        return lines

    def _notes(self, each: Statement, refusal: Untranslatable) -> list[Note]:
        t = self.t
        is_own = not isinstance(refusal, _Dependent)
        blockers = all_blockers(t, each.node, refusal) if is_own else [refusal]
        for name, _ in t.undefined:
            t.scopes[0].variables.pop(name, None)
        comments_before(t, each.source.span.end)
        self.figure_is_lost |= each.shows and not _only_adds(each)
        # The chunk is there to show R's error.
        shows_error = self.part.may_fail and isinstance(refusal, Lacking) and not each.writes
        fate = Fate.SKIPPED if each.expendable or shows_error else Fate.NOT_TRANSLATED
        if self.crossing and self.part.runs and not (each.expendable and _saves_picture(each)):
            fate = Fate.IN_R
        return [self._note(each, found.node, str(found), fate) for found in blockers]

    def _note(
        self, each: Statement, where: Node | None, reason: str, fate: Fate = Fate.NOT_TRANSLATED
    ) -> Note:
        first = each.source.span.start
        offsets = (max(where.span.start if where else 0, first), first)
        line, start = (self.part.line + bisect_left(self.line_ends, at) for at in offsets)
        return Note(line, reason, self.part.file, fate, start)

    def _in_place_of(self, each: Statement, note: Note) -> list[str]:
        """Later code must fail on what the statement would have set, not use an older value."""
        function = Code("", Kind.FUNCTION) if each.defines_function else None
        t, frames = self.t, self.t.sure_frames.of(each.node)
        variables = [t.define(name, function or t.unknown(name, frames)) for name in each.writes]
        if note.fate is Fate.SKIPPED:
            self.skipped.update(each.writes)
            return [] if variables else [f"print({f'Skipped ({note.place}): {note.reason}'!r})"]
        self.skipped.difference_update(each.writes)
        return [f"{variable} = NotImplemented" for variable in variables]


class _Dependent(Untranslatable):
    """The statement shares the fate of an earlier one."""


def _saves_picture(each: Statement) -> bool:
    """R cannot write to a file the pictures that Python draws."""
    call = as_call(each.node)
    if call is not None and call.name == "ggsave":
        return call.match(("filename", "plot")).get("plot") is None
    return call is not None and call.name in (*DEVICES, "bmp")


def _may_be_a_packages(t: Translator) -> bool:
    """Whether a name that is not defined may be knitr's, ggplot2's or an unknown package's."""
    is_knitrs = all(
        name.startswith(("knit_", "opts_", "scale_", "theme_")) for name, _ in t.undefined
    )
    return is_knitrs or not all(library.covers(package, "") for package in t.attached)


def _only_adds(each: Statement) -> bool:
    names = {call.name for call in calls_in(each.node)} if each.shows else set()
    return not names.isdisjoint(ADDING) and names.isdisjoint({"plot", "hist", "boxplot"})


def _check_syntax(lines: list[str]) -> None:
    """R parses some things that Python does not, such as `next` outside a loop."""
    if any(line.lstrip().startswith(("break", "continue")) for line in lines):
        try:
            compile("\n".join(lines), "translation", "exec")
        except SyntaxError as error:
            raise Untranslatable(f"Python does not allow this: {error.msg}") from error
