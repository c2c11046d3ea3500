import functools
import http.server
import threading

import pytest

from tidyval.r import locate


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.paths.append(self.path)


@pytest.fixture
def repositories(tmp_path, monkeypatch):
    """An empty cache, and a local server with an empty conda channel and an empty CRAN."""
    root = tmp_path / "served"
    for subdir in ("noarch", "linux-64"):
        (root / "conda" / subdir).mkdir(parents=True)
        (root / "conda" / subdir / "repodata.json").write_text("{}")
    (root / "cran" / "src" / "contrib").mkdir(parents=True)
    (root / "cran" / "src" / "contrib" / "PACKAGES").touch()
    handler = functools.partial(Quiet, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.root, server.paths = root, []
        # A client may hang up on one request when another fails.
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("TIDYVAL_CONDA_CHANNEL", f"{address}/conda")
        monkeypatch.setenv("TIDYVAL_CRAN", f"{address}/cran")
        # R itself stays within reach, for recording answers.
        if locate.is_available():
            monkeypatch.setenv("TIDYVAL_R_PYTHON", str(locate.find_interpreter().python))
        monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
        yield server
        server.shutdown()
