"""Tiny wheels, a loopback index that serves them, and virtual environments to put them in."""

import base64
import functools
import hashlib
import http.server
import importlib.metadata
import os
import re
import shutil
import sys
import sysconfig
import threading
import venv
import zipfile
from pathlib import Path

from packaging.requirements import Requirement

SITE = Path(sysconfig.get_path("purelib", "venv", {"base": "."}))


class _Quiet(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.hear(self.path)
        super().do_GET()

    def log_message(self, *args):
        pass

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()


def serve(folder, hear=lambda path: None):
    """Serve a folder on the loopback interface until the test process ends; returns its URL."""
    handler = functools.partial(_Quiet, directory=str(folder))
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    server.hear = hear
    threading.Thread(target=server.serve_forever, args=(60,), daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def _digest(text):
    data = text.encode() if isinstance(text, str) else text
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


class Index:
    """The only index that pip and uv can see for the rest of the test."""

    def __init__(self, folder, monkeypatch):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True)
        self.requests = []
        self.url = serve(self.folder, self.requests.append)
        for name in [name for name in os.environ if name.startswith(("PIP_", "UV_", "POETRY_"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", self.url)
        monkeypatch.setenv("UV_DEFAULT_INDEX", self.url)
        monkeypatch.setenv("UV_PYTHON", sys.executable)
        monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
        monkeypatch.setenv("POETRY_KEYRING_ENABLED", "false")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    def add(self, name, version="1.0", files=None, requires=(), entry_points=""):
        """Publish a wheel. By default it holds one empty module with the distribution's name."""
        stem = re.sub(r"[-_.]+", "_", name).lower()
        info = f"{stem}-{version}.dist-info"
        needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
        content = {
            **({f"{stem}.py": ""} if files is None else files),
            f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            **({f"{info}/entry_points.txt": entry_points} if entry_points else {}),
        }
        rows = (f"{path},sha256={_digest(text)},\n" for path, text in content.items())
        content[f"{info}/RECORD"] = "".join(rows) + f"{info}/RECORD,,\n"
        folder = self.folder / stem.replace("_", "-")
        folder.mkdir(exist_ok=True)
        with zipfile.ZipFile(folder / f"{stem}-{version}-py3-none-any.whl", "w") as wheel:
            for path, text in content.items():
                wheel.writestr(path, text)
        self.refresh(folder)

    def refresh(self, folder):
        files = sorted(path for path in folder.iterdir() if path.name != "index.html")
        links = (
            f'<a href="{path.name}#sha256={hashlib.sha256(path.read_bytes()).hexdigest()}">{path.name}</a>'
            for path in files
        )
        (folder / "index.html").write_text("<!DOCTYPE html>\n" + "\n".join(links))


def make_venv(folder, *borrowed):
    """A virtual environment with only these distributions, linked from the one running the tests."""
    venv.create(folder, symlinks=True)
    (folder / ".gitignore").write_text("*\n")
    waiting = list(borrowed)
    while waiting:
        distribution = importlib.metadata.distribution(waiting.pop())
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (folder / SITE / top).exists():
                (folder / SITE / top).symlink_to(distribution.locate_file(top))
        for point in distribution.entry_points.select(group="console_scripts"):
            code = f"import sys\nfrom {point.module} import {point.attr}\nsys.exit({point.attr}())"
            (folder / "bin" / point.name).write_text(f"#!{folder}/bin/python\n{code}\n")
            (folder / "bin" / point.name).chmod(0o755)
        needs = map(Requirement, distribution.requires or ())
        waiting += [each.name for each in needs if not each.marker or each.marker.evaluate()]
    return folder


def activate(folder, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(folder))
    monkeypatch.setenv("PATH", f"{folder}/bin{os.pathsep}{os.environ['PATH']}")


def installed(folder):
    """{name: version} of the distributions in a virtual environment."""
    found = importlib.metadata.distributions(path=[str(folder / SITE)])
    return {each.name.lower(): each.version for each in found}


def listing(folder):
    """Every file and folder below `folder`, but for caches and uv's lock."""
    paths = (path.relative_to(folder) for path in folder.rglob("*"))
    return {str(path) for path in paths if "__pycache__" not in path.parts} - {".lock"}


def killing(installer, folder):
    """Variables under which an installer kills its caller once it has really installed."""
    script = folder / "killing" / installer
    script.parent.mkdir()
    script.write_text(
        f'#!/bin/sh\n"{shutil.which(installer)}" "$@" || exit\n'
        'case "$*" in *--dry-run*|*--prefix*|view*|config*) ;; *) kill -9 $PPID ;; esac\n'
    )
    script.chmod(0o755)
    return {"PATH": f"{script.parent}{os.pathsep}{os.environ['PATH']}"}
