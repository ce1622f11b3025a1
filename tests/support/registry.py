"""A loopback registry of tiny packages for every package manager."""

import base64
import hashlib
import io
import json
import os
import tarfile
from pathlib import Path

from support import needs
from support.wheels import serve

_BERRY = {
    "NPM_REGISTRY_SERVER": "",
    "UNSAFE_HTTP_WHITELIST": "127.0.0.1",
    "NPM_MINIMAL_AGE_GATE": "0",
    "ENABLE_TELEMETRY": "0",
}


class Registry:
    """The only registry that the package managers can see for the rest of the test."""

    def __init__(self, folder, monkeypatch):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True)
        self.requests = []
        self.hear = self.requests.append
        self.url = serve(self.folder, lambda path: self.hear(path))
        self.published = {}
        for name in [name for name in os.environ if name.lower().startswith(("npm_", "yarn_"))]:
            monkeypatch.delenv(name)
        for name in ("npm_config_registry", "YARN_REGISTRY"):
            monkeypatch.setenv(name, self.url)
        monkeypatch.setenv("npm_config_update_notifier", "false")
        monkeypatch.setenv("npm_config_audit", "false")
        monkeypatch.setenv("YARN_DISABLE_SELF_UPDATE_CHECK", "true")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        self._monkeypatch = monkeypatch

    def use_berry(self):
        """From here on, `yarn` is Yarn 4."""
        (self.folder / "bin").mkdir()
        (self.folder / "bin/yarn").symlink_to(needs("yarn-berry"))
        self._monkeypatch.setenv("PATH", str(self.folder / "bin"), prepend=os.pathsep)
        self._monkeypatch.delenv("YARN_DISABLE_SELF_UPDATE_CHECK")
        for name, value in _BERRY.items():
            self._monkeypatch.setenv(f"YARN_{name}", value or self.url)

    def add(self, name, version="1.0.0", code="", files=(), **fields):
        manifest = {"name": name, "version": version, **fields}
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            content = {"package.json": json.dumps(manifest), "index.js": code, **dict(files)}
            for path, text in content.items():
                info = tarfile.TarInfo(f"package/{path}")
                info.size, info.mode = len(text), 0o755
                archive.addfile(info, io.BytesIO(text.encode()))
        data, file = buffer.getvalue(), f"{name.replace('/', '-')}-{version}.tgz"
        (self.folder / file).write_bytes(data)
        manifest["dist"] = {
            "tarball": f"{self.url}/{file}",
            "shasum": hashlib.sha1(data).hexdigest(),
            "integrity": "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode(),
        }
        versions = self.published.setdefault(name, {})
        versions[version] = manifest
        page = self.folder / name
        page.parent.mkdir(exist_ok=True)
        page.write_text(
            json.dumps({"name": name, "dist-tags": {"latest": version}, "versions": versions})
        )
