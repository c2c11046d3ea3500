"""Pictures that go to a file, or come from one."""

from tidyval.rlang.syntax.nodes import Constant, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import NOTHING, Code, Kind, Untranslatable, as_arguments
from tidyval.translator.families.graphics import made
from tidyval.translator.survey import DEVICES
from tidyval.translator.translator import Translator

_IN_INCHES = ("pdf", "svg")
_PIXELS = 480
_LOOKS = {
    "bg", "pointsize", "type", "family", "quality", "compression", "paper", "useDingbats",
    "onefile", "antialias", "limitsize", "scale", "device",
}  # fmt: skip


@rule("include_graphics")
def _image(t: Translator, call: Call) -> Code:
    return Code(f"graphics.image_file({t.computed(call.bind('path ...')['path'])})", Kind.NOTHING)


@rule(*DEVICES)
def _device(t: Translator, call: Call) -> Code:
    given = call.match(("filename", "width", "height"), ("units", "res"))
    call.require(given, ["filename"])
    call.refuse_extra([a for a in given.dots if a[0] not in _LOOKS])
    file = t.computed(given["filename"])
    if file.kind is Kind.NULL:
        raise Untranslatable(f"{call.name}() is covered only with a file's name")
    named: dict[str, object] = {}
    if call.name not in _IN_INCHES:
        named = {"width": _PIXELS, "height": _PIXELS, "units": repr("px")}
    named |= {key: t.computed(node) for key, node in given.given.items() if key != "filename"}
    return Code(f"graphics.to_file({as_arguments([file], named)})", Kind.NOTHING)


@rule("dev.off", "graphics.off")
def _device_off(t: Translator, call: Call) -> Code:
    return NOTHING if t.called.isdisjoint(DEVICES) else Code("graphics.dev_off()", Kind.NOTHING)


@rule("ggsave")
def _saved_plot(t: Translator, call: Call) -> Code:
    """With no `plot`, R saves the last one that was made or shown."""
    given = call.match(("filename", "plot"), ("path", "width", "height", "units", "dpi"))
    call.require(given, ["filename"])
    call.refuse_extra([a for a in given.dots if a[0] not in _LOOKS])
    options = dict(given.given)
    file = options.pop("filename")
    if (folder := options.pop("path", None)) is not None:
        file = made("file.path", call, folder, file)
    if isinstance(dpi := options.get("dpi"), Constant) and dpi.type == "character":
        del options["dpi"]
    plot = options.pop("plot", None) or _last_plot(t, call)
    leading = [t.computed(file), t.computed(plot) if plot else "graphics.last_plot()"]
    named = {key: t.computed(node) for key, node in options.items()}
    return Code(f"graphics.ggsave({as_arguments(leading, named)})", Kind.NOTHING)


def _last_plot(t: Translator, call: Call) -> Symbol | None:
    """The variable that holds it, or None for one that was shown."""
    if t.last_plot is None or len(t.scopes) > 1 or t.is_in_loop:
        raise Untranslatable("ggsave() is covered here only with its `plot` named")
    return Symbol(t.last_plot, call.node.span) if t.last_plot else None
