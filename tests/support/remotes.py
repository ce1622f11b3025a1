"""A remote with clones of it, and loopback servers that stand for a host."""

import base64
import contextlib
import http.server
import os
import socket
import ssl
import subprocess
import threading

from support import Project, needs

TEN_LINES = "".join(f"line {number}\n" for number in range(10))


class Team:
    """A bare remote, our clone and a colleague's, which share one commit."""

    def __init__(self, folder):
        self.folder = folder
        self.remote = Project(folder / "remote.git")
        Project(folder).git("init", "-q", "--bare", "remote.git")
        self.theirs = self.clone("theirs")
        self.they_push({"shared.txt": TEN_LINES, "notes.txt": "notes\n"}, "Start")
        self.ours = self.clone("ours")

    def clone(self, name):
        Project(self.folder).git("clone", "-q", "remote.git", name)
        return Project(self.folder / name)

    def they_push(self, files, message="Theirs"):
        commit = self.theirs.commit(files, message)
        self.theirs.git("push", "-q", "origin", "HEAD")
        return commit

    def diverge(self):
        self.they_push({"theirs.txt": "theirs\n"})
        return self.ours.commit({"ours.txt": "ours\n"}, "Ours")


def race_the_next_fetch(team):
    """While the server packs its answer, another git moves our tracking ref, once."""
    ref, first = "refs/remotes/origin/main", team.ours.git("rev-parse", "HEAD")
    second = team.they_push({"a.txt": "a\n"})
    team.ours.git("fetch")
    team.they_push({"b.txt": "b\n"})
    team.ours.git("update-ref", ref, first)
    rival = f"git --git-dir='{team.ours / '.git'}' update-ref {ref} {second}"
    script = hook(team.ours, "race", f'mkdir "$0.done" 2>/dev/null && {rival}\nexec "$@"')
    team.ours.git("config", "--global", "uploadpack.packObjectsHook", str(script))


def log_in_to_gh(home, host, token):
    folder = home / ".config/gh"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yml").write_text('version: "1"\n')
    (folder / "hosts.yml").write_text(f'"{host}":\n  user: tester\n  oauth_token: {token}\n')


def subjects(project, revision="HEAD"):
    return project.git("log", "--format=%s", revision, "--").splitlines()


def state(project):
    """All that a person could lose: HEAD, branches, stashes, the index and the files."""
    listings = ["rev-parse HEAD", "for-each-ref refs/heads", "stash list", "ls-files --stage"]
    listings += ["status --short", "branch --show-current"]
    return [project.git(*words.split()) for words in listings], project.snapshot()


def hook(project, name, script, folder=".git/hooks"):
    project.write({f"{folder}/{name}": f"#!/bin/sh\n{script}\n"})
    (project / f"{folder}/{name}").chmod(0o755)
    return project / f"{folder}/{name}"


def run(project, *command, allow=None, yes=False, **options):
    """The result of `detour run`. One argument is a shell line."""
    flags = [*(["--allow", allow] if allow else []), *(["--yes"] if yes else [])]
    argv = ("sh", "-c", *command) if len(command) == 1 else command
    return project.json("run", *flags, "--", *argv, **options)


@contextlib.contextmanager
def silent_server():
    """Yields a port that accepts connections and never answers, and the list of those."""
    listener, accepted = socket.create_server(("127.0.0.1", 0)), []

    def accept():
        with contextlib.suppress(OSError):
            while True:
                accepted.append(listener.accept()[0])

    threading.Thread(target=accept, daemon=True).start()
    try:
        yield listener.getsockname()[1], accepted
    finally:
        with contextlib.suppress(OSError):
            listener.shutdown(socket.SHUT_RDWR)
        for each in (listener, *accepted):
            each.close()


@contextlib.contextmanager
def closed_port():
    """A port that refuses connections, and that no other test can take meanwhile."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


class _GitHost(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        encoded = self.headers.get("Authorization", "").partition(" ")[2]
        password = base64.b64decode(encoded).decode().partition(":")[2]
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not password:
            self._answer(401, b"WWW-Authenticate: Basic realm=git\r\n\r\n")
        elif password != self.server.token:
            self._answer(403, b"Content-Type: text/plain\r\n\r\nPermission to a/b.git denied to c.")
        else:
            self._answer(200, self._backend(body))

    do_POST = do_GET

    def _backend(self, body):
        path, _, query = self.path.partition("?")
        env = {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "tester",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        argv = ["git", "http-backend"]
        return subprocess.run(argv, input=body, env=os.environ | env, capture_output=True).stdout

    def _answer(self, status, response):
        head, _, body = response.partition(b"\r\n\r\n")
        lines = b"HTTP/1.0 %d -\r\nContent-Length: %d\r\n" % (status, len(body))
        self.wfile.write(lines + head + b"\r\n\r\n" + body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def https_host(folder, token):
    """Serves the repositories in `folder` to one password. Yields its name and certificate."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost"
    argv = [needs("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(
        [*argv, "-addext", "subjectAltName=DNS:localhost"], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _GitHost) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.folder, server.token = folder, token
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"localhost:{server.server_port}", certificate
        finally:
            server.shutdown()
