from detour.text import Catalog

MESSAGES: Catalog = {
    "install_all": "安裝 {file} 宣告嘅套件",
    "outside_yarn": "{name} 係用 Plug'n'Play 安裝，只有 Yarn 搵得到。請用 `yarn node` 或者 `yarn run` 啟動指令。",
    "old_yarn": "呢個項目需要 Yarn 2 或以上，但呢度嘅 `yarn` 係 {version}。請執行 `corepack enable`。",
    "yarn_unlocked": "冇 Yarn 2 或以上嘅 yarn.lock，Detour 亦唔會建立。請執行 `yarn install`。",
}
