"""What R printed and drew."""

import sys
from base64 import b64encode
from html import escape
from importlib import import_module
from io import BytesIO
from pathlib import Path

from tidyval.core.errors import ArgumentError
from tidyval.core.files import write_whole
from tidyval.core.frozen import frozen


@frozen
class Plot:
    """One page that R drew, as the bytes of a `png` file. It shows itself in a notebook."""

    png: bytes

    def save(self, path: str | Path) -> None:
        """Write the picture to `path`, which must end in .png."""
        if Path(path).suffix.lower() != ".png":
            raise ArgumentError(f"`path` must end in .png, not {Path(path).name!r}.")
        write_whole(path, self.png)

    def show(self) -> None:
        """Show the picture: in the notebook if there is one, and else as matplotlib would."""
        ipython = sys.modules.get("IPython")
        if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
            import_module("IPython.display").display(self)
            return
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(7, 5))
        axes = figure.add_axes((0, 0, 1, 1))
        axes.imshow(pyplot.imread(BytesIO(self.png)))
        axes.set_axis_off()
        if type(figure.canvas).required_interactive_framework is not None:
            pyplot.show()
        if not pyplot.isinteractive():
            pyplot.close(figure)

    def _repr_png_(self) -> bytes:
        return self.png

    def __repr__(self) -> str:
        return "<R plot>"


@frozen
class Output:
    """The `text` that R printed, its `messages`, and its `plots`. It shows itself in a notebook."""

    text: str
    messages: str = ""
    plots: tuple[Plot, ...] = ()

    def show(self) -> None:
        """Print the messages to standard error and the text to standard output; show the plots."""
        print(self.messages, end="", file=sys.stderr)
        print(self.text, end="")
        for plot in self.plots:
            plot.show()

    def _repr_html_(self) -> str:
        texts = [f"<pre>{escape(text)}</pre>" for text in (self.messages, self.text) if text]
        sources = (f"data:image/png;base64,{b64encode(plot.png).decode()}" for plot in self.plots)
        return "".join([*texts, *(f'<img alt="R plot" src="{source}">' for source in sources)])

    def __repr__(self) -> str:
        parts = [self.messages, self.text, *map(repr, self.plots)]
        return "\n".join(part.rstrip("\n") for part in parts if part)
