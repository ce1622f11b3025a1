from detour.text import Catalog

MESSAGES: Catalog = {
    "install_all": "安裝 {file} 宣告嘅套件",
    "outside_yarn": "{name} 係用 Plug'n'Play 安裝，只有 Yarn 搵得到。請用 `yarn node` 或者 `yarn run` 啟動指令。",
    "old_yarn": "呢個項目需要 Yarn 2 或以上，但呢度嘅 `yarn` 係 {version}。請執行 `corepack enable`。",
    "yarn_unlocked": "冇 Yarn 2 或以上嘅 yarn.lock，Detour 亦唔會建立。請執行 `yarn install`。",
    "remove": (
        "喺 {file} 移除未使用嘅 import {names}",
        "喺 {count} 個檔案移除未使用嘅 import {names}",
    ),
    "respell": (
        "喺 {file} 嘅 import 加上 TypeScript 要求嘅 `type` 或者副檔名",
        "喺 {count} 個檔案嘅 import 加上 TypeScript 要求嘅 `type` 或者副檔名",
    ),
    "both": "{first}，並{second}",
    "rebuild": "重新建置 {package}，因為佢嘅原始碼有 `{name}`，但上次建置嘅結果冇",
    "own_script": "項目自己嘅 `{name}` 腳本都冇執行，而佢可能負責設定 commit hook。請執行 `{command}`。",
    "summary_loads": "{summary}，之後唔會再載入可能有副作用嘅模組：{imports}",
    "summary_rules": "{summary}，當中有修正可能改變程式碼嘅行為：{rules}",
    "kept_mentioned": "保留咗 {file} 入面嘅 `{name}`：JSX、範本或者註解可能用到佢。如果冇用到，請自行移除。",
    "kept_place": "保留咗 {file} 入面嘅 `{name}`：冇咗嗰行，忽略標記會移位，或者檔案唔再係模組。請自行移除。",
    "kept_code": "冇改動 {file}：markdownlint 嘅修正會改到程式碼區塊。請自行修正。",
    "no_typescript": "呢度未安裝項目嘅 TypeScript，所以無法問佢要邊個 import。請安裝項目嘅套件，或者自行加入 import。",
    "no_answer": "項目嘅 TypeScript 冇回答 import 嘅查詢（{error}）。請自行加入 import。",
    "not_offered": "{file}:{line}：TypeScript 搵唔到 export `{name}` 嘅模組。請改正名稱、自行定義，或者用呢個名 import 套件。",
    "misfit": "{file}:{line}：{options} 嘅 `{name}` 唔符合佢嘅用法（{error}）。請先改正用法，再加入 import。",
    "or_variable": "{file}:{line}：`{name}` 可能係未宣告嘅變數。請先宣告，或者由 {options} import。",
    "moved_file": "唯一叫呢個名嘅檔案係 {file}，由 {importer} 去嘅路徑係 `{right}`，唔係 `{wrong}`。",
    "script_for": "項目做呢件事嘅腳本係 `{command}`，佢會執行 `{line}`。",
    "scripts": "{file} 入面嘅腳本有：{names}。",
    "bare_runner": "測試未出總結就停咗，而且冇設定項目自己嘅腳本會設定嘅 {settings}。請試 `{command}`。",
    "run_script": "執行項目自己為呢項檢查準備嘅修正 `{command}`，範圍係佢涵蓋嘅所有檔案",
}
