"""Small TypeScript projects, which load only the oldest library so that they check quickly."""

import json

from support import needs

OPTIONS = {
    "strict": True,
    "lib": ["es5"],
    "types": [],
    "module": "esnext",
    "moduleResolution": "bundler",
    "noEmit": True,
    "skipLibCheck": True,
}


def tsconfig(**options):
    return json.dumps({"compilerOptions": OPTIONS | options})


def package(**scripts):
    return json.dumps({"scripts": {name.replace("_", ":"): v for name, v in scripts.items()}})


def with_native_tsc(project):
    """As if TypeScript 7 were installed in the project. Version 5 is the one on PATH."""
    (project / "node_modules/.bin").mkdir(parents=True)
    (project / "node_modules/.bin/tsc").symlink_to(needs("tsc-native"))
    project.write({".gitignore": "node_modules\n.turbo\n"})
    return "node_modules/.bin/tsc"
