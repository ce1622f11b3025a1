"""Repositories in which git is about to conflict."""

VERSIONS = tuple(f'__version__ = "{number}"\n' for number in ("1.0.0", "1.1.0", "1.2.0"))
DISPUTE = tuple(f"TIMEOUT = {seconds}\n" for seconds in (10, 20, 30))
NEIGHBOURS = ("a = 1\nb = 1\n", "a = 2\nb = 1\n", "a = 1\nb = 2\n")
MERGE = ("git", "merge", "theirs", "--no-edit")


def diverge(project, files):
    """Commit {name: (base, ours, theirs)} so that `main` and `theirs` part. Returns main's tip."""

    def commit(side, message):
        for name, texts in files.items():
            if texts[side] is None:
                (project / name).unlink(missing_ok=True)
            else:
                text = texts[side]
                project.write({name: text.encode() if isinstance(text, str) else text})
        return project.commit(message=message)

    project.write({"notes": "none\n"})
    commit(0, "Base")
    project.git("switch", "-qc", "theirs")
    commit(2, "Their change")
    project.git("switch", "-q", "main")
    return commit(1, "Our change")


def run(project, *command, options=()):
    return project.json("run", "--yes", *options, "--", *command)


def state(project):
    """All that a stop consists of."""
    return (
        project.git("rev-parse", "HEAD"),
        project.git("ls-files", "--stage"),
        project.git("status"),
        project.snapshot(),
    )


def stop_at(project, *command):
    assert project.call(*command).returncode
    assert project.git("ls-files", "--unmerged")
    return state(project)
