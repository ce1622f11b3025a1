"""JavaScript and TypeScript."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "install_all": "install what {file} declares",
    "outside_yarn": "{name} is installed with Plug'n'Play, where only Yarn can find it. Start the "
    "command with `yarn node` or `yarn run`.",
    "old_yarn": "This project needs Yarn 2 or later, and `yarn` here is {version}. Run "
    "`corepack enable`.",
    "yarn_unlocked": "There is no yarn.lock of Yarn 2 or later, and Detour makes none. Run "
    "`yarn install`.",
}
