"""What a repair costs beyond doing it by hand: the check, the tool's fix, and the check again."""

import json
import resource
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from measuring import aim, has, options, own_place

TARGET = 0.3  # seconds
FILES = 30


class Fault(NamedTuple):
    name: str
    check: str
    text: str  # of the language's faulty file; NONCE is new in each run, so no cache has it
    own_fix: str
    by_hand: str = ""  # added to the file, where the tool's own fix finds nothing to do


class Language(NamedTuple):
    programs: tuple[str, ...]
    files: dict[str, str]
    faulty: str
    faults: tuple[Fault, ...]


GO_PART = "".join(
    f"\nfunc Step{n}(s string) string {{ return strings.Repeat(s, {n}) }}\n" for n in range(40)
)
GOIMPORTS = "golangci-lint fmt --enable goimports a.go"
GO = Language(
    ("go", "gofmt", "golangci-lint"),
    {
        "go.mod": "module example.com/shop\n\ngo 1.22\n",
        ".golangci.yml": 'version: "2"\nlinters: {default: none, enable: [staticcheck]}\n',
        **{f"p{n}/p.go": f'package p{n}\n\nimport "strings"\n{GO_PART}' for n in range(FILES)},
    },
    "a.go",
    (
        Fault(
            "missing import",
            "go build ./...",
            "package shop\n\nvar A = strconv.Itoa(NONCE)\n",
            GOIMPORTS,
        ),
        Fault(
            "unused import",
            "go build ./...",
            'package shop\n\nimport "sort"\n\nvar A = NONCE\n',
            GOIMPORTS,
        ),
        Fault("format", "gofmt -d .", "package shop\n\nvar  A = NONCE\n", "gofmt -w ."),
        Fault(
            "lint",
            "golangci-lint run",
            "package shop\n\nfunc F(b bool) (bool, int) { return b == true, NONCE }\n",
            "golangci-lint run --fix",
        ),
    ),
)

RUST_PART = "".join(
    f"pub fn step{n}(s: &str) -> String {{\n    s.repeat({n + 2})\n}}\n" for n in range(40)
)
CLIPPY_FIX = "cargo clippy --fix --allow-dirty --lib"
RUST = Language(
    ("cargo", "cargo-clippy", "rustfmt"),
    {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        ".gitignore": "target\n",
        "src/lib.rs": "pub mod a;\n" + "".join(f"pub mod p{n:02};\n" for n in range(FILES)),
        **{f"src/p{n:02}.rs": RUST_PART for n in range(FILES)},
    },
    "src/a.rs",
    (
        Fault(
            "missing import",
            "cargo check",
            "pub fn f() -> Rc<u64> {\n    Rc::new(NONCE)\n}\n",
            "cargo fix --allow-dirty --broken-code --lib",
            by_hand="use std::rc::Rc;\n",
        ),
        Fault(
            "unused import",
            "cargo clippy -- -D warnings",
            "use std::rc::Rc;\npub const A: u64 = NONCE;\n",
            CLIPPY_FIX,
        ),
        Fault("format", "cargo fmt --check", "pub const  A: u64 = NONCE;\n", "cargo fmt"),
        Fault(
            "lint",
            "cargo clippy -- -D warnings",
            "pub fn f() -> u64 {\n    return NONCE;\n}\n",
            CLIPPY_FIX,
        ),
    ),
)

TS_PART = "".join(
    f"export function stepPART_{n}(s: string): string {{\n\treturn s.repeat({n});\n}}\n"
    for n in range(40)
)
# TypeScript has no command that fixes, so its server is asked as an editor would ask it.
TS_SPAN = {"startLine": 1, "startOffset": 18, "endLine": 1, "endOffset": 25, "errorCodes": [2304]}
TS_QUESTIONS = "".join(
    json.dumps({"type": "request", "command": name, "arguments": {"file": "$PWD/src/a.ts", **more}})
    + "\n"
    for name, more in (("open", {}), ("getCodeFixes", TS_SPAN))
)
TS_OPTIONS = {"strict": True, "noEmit": True, "target": "es2022", "module": "preserve", "types": []}
TS_OPTIONS |= {"lib": ["es2022"]}  # the browser's library would be most of the time
UNCHANGED = 'let a = "NONCE";\nalert(a);\n'
TYPESCRIPT = Language(
    ("tsc", "tsserver", "biome", "oxlint", "oxfmt", "eslint", "prettier"),
    {
        "package.json": "{}\n",
        "tsconfig.json": json.dumps({"compilerOptions": TS_OPTIONS}),
        "eslint.config.js": "module.exports = [{files:['**/a.ts'], rules:{'prefer-const': 2}}];\n",
        "ask.sh": f"tsserver --disableAutomaticTypingAcquisition <<END\n{TS_QUESTIONS}END\n",
        **{f"src/p{n}.ts": TS_PART.replace("PART", str(n)) for n in range(FILES)},
    },
    "src/a.ts",
    (
        Fault(
            "missing import",
            "tsc",
            'export const a = step1_1("NONCE");\n',
            "sh ask.sh",
            by_hand='import { step1_1 } from "./p1";\n',
        ),
        Fault(
            "unused import",
            "biome lint --error-on-warnings src",
            'import { step1_1 } from "./p1";\nexport const a = "NONCE";\n',
            "biome lint --write --unsafe src",
        ),
        *(
            Fault(
                f"format, {name}",
                f"{name} {check}",
                'export const  a = "NONCE";\n',
                f"{name} {fix}",
            )
            for name, check, fix in (
                ("prettier", "--check --use-tabs src", "--write --use-tabs src"),
                ("biome", "format src", "format --write src"),
                ("oxfmt", "--check src/a.ts", "src/a.ts"),
            )
        ),
        *(
            Fault(f"lint, {name}", f"{name} {check} src", UNCHANGED, f"{name} {check} {fix} src")
            for name, check, fix in (
                ("eslint", "", "--fix"),
                ("biome", "lint --error-on-warnings", "--write"),
                ("oxlint", "-D prefer-const", "--fix"),
            )
        ),
    ),
)

LANGUAGES = {"go": GO, "rust": RUST, "typescript": TYPESCRIPT}
GIVEN = options(__doc__, list(LANGUAGES))
RUNS = GIVEN.pick(1, 2, 5)


class Cost(NamedTuple):
    seconds: float
    cpu: float


def now() -> Cost:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(time.perf_counter(), used.ru_utime + used.ru_stime)


def since(start: Cost) -> Cost:
    return Cost(*(end - begun for end, begun in zip(now(), start, strict=True)))


class Project:
    def __init__(self, folder: Path, language: Language) -> None:
        self.root, self.faulty = folder / "project", folder / "project" / language.faulty
        for name, text in language.files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        author = "git -c user.name=A -c user.email=a@example.com -c gc.auto=0"
        for command in ("git init -q", "git add -A", f"{author} commit -qm Start"):
            self.run(command)

    def run(self, command: str, *, passes: bool | None = True) -> str:
        done = subprocess.run(command.split(), cwd=self.root, capture_output=True, text=True)
        if passes not in (None, done.returncode == 0):
            raise SystemExit(f"{command} exited with {done.returncode}\n{done.stdout}{done.stderr}")
        return done.stdout

    def begin(self, fault: Fault) -> Cost:
        self.faulty.write_text(fault.text.replace("NONCE", str(time.time_ns())))
        return now()

    def by_hand(self, fault: Fault) -> Cost:
        start = self.begin(fault)
        self.run(fault.check, passes=False)
        self.run(fault.own_fix, passes=None)
        if fault.by_hand:
            self.faulty.write_text(fault.by_hand + self.faulty.read_text())
        self.run(fault.check)
        return since(start)

    def by_detour(self, fault: Fault) -> Cost:
        start = self.begin(fault)
        report = self.run(f"detour run --yes --json -- {fault.check}")
        if json.loads(report)["status"] != "REPAIRED":
            raise SystemExit(f"not repaired: {report}")
        return since(start)


def measure(project: Project, fault: Fault) -> str:
    project.by_hand(fault)  # fills the tools' caches
    runs = [(*project.by_detour(fault), *project.by_hand(fault)) for _ in range(RUNS)]
    ours, our_cpu, theirs, their_cpu = map(statistics.median, zip(*runs, strict=True))
    figures = "".join(f"{n:9.2f}" for n in (ours, theirs, ours - theirs, our_cpu - their_cpu))
    return f"{fault.name:<18}{figures}  {aim(ours - theirs, TARGET, ' s')}"


def main() -> None:
    print(f"{FILES} files, seconds, median of {RUNS}")
    for name in GIVEN.chosen:
        language = LANGUAGES[name]
        if not has(name, language.programs):
            continue
        print(f"{name:<18}" + "".join(f"{h:>9}" for h in ("detour", "by hand", "beyond", "in CPU")))
        with own_place() as folder:
            project = Project(folder, language)
            for fault in language.faults[: GIVEN.pick(1, None, None)]:
                print(measure(project, fault))


if __name__ == "__main__":
    main()
