"""The wrong environment."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "cloned": "{path} 有 `{name}`，但 git 追蹤緊嗰個資料夾入面嘅檔案，即係佢跟 clone 一齊嚟，所以 Detour 唔會執行佢。請重新安裝項目嘅工具。",
    "use_venv": "喺項目嘅環境 {path} 執行",
    "activate": "要繼續用嗰個環境：source {path}/bin/activate",
    "create_venv": "按 {lock} 建立 {path}，並喺入面執行",
    "install_yourself": "項目有 {lock}，但冇可用嘅環境。請用 {tool} 建立。",
    "tool_missing": "項目有 {lock} 但冇環境，亦搵唔到 {tool}。請安裝佢。",
    "venv_used_since": "之後有 {names} 安裝到 {path}，所以保留嗰個環境。",
    "install_project": "以可編輯模式將呢個項目安裝到 {path}，提供 {name}",
    "use_pythonpath": "用 PYTHONPATH={path} 執行",
    "set_pythonpath": "要長期生效，請安裝項目、設定 pytest 嘅 `pythonpath`，或者 export PYTHONPATH={path}",
    "use_project": "用 PYTHONPATH={path} 執行，因為已安裝嘅副本遮住咗項目自己嘅 {name}",
    "install_editable": "要長期生效，請以可編輯模式安裝 {name}：pip install -e .",
    "use_program": "執行項目喺 {path} 嘅 {name}",
    "npx": "要長期生效，請用 `npx {name}`，或者喺 package.json 加 script。",
    "use_instead": "用 {other} 代替 {name} 執行",
    "write_instead": "要長期生效，請將 {name} 改寫做 {other}，或者啟用虛擬環境。",
    "system_program": "PATH 入面冇 {name}，佢亦唔係呢個項目嘅工具。請檢查串法，或者自行安裝：Detour 唔會安裝系統程式。",
    "run_in": "喺 {path} 執行",
    "cd": "下次請先：cd {path}",
    "several_folders": "幾個資料夾都有 {name}：{paths}。請喺正確嗰個執行指令。",
    "change_the_cd": "呢個指令應該喺 {path} 執行。請改正佢嘅 `cd`。",
}
