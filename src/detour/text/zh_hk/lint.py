from detour.text import Catalog

MESSAGES: Catalog = {
    "summary": ("修正 {tools} 喺 {file} 報告嘅問題", "修正 {tools} 喺 {count} 個檔案報告嘅問題"),
    "summary_doubt": "{summary}，並移除未使用、但可能係為副作用而加入嘅 import：{imports}",
    "doubt": "{file} 入面嘅 `{statement}`",
    "none_safe": "{count} 個 lint 問題都冇安全嘅自動修正。請自行修正。",
    "no_fixer": "{tool} 本身唔會修正，項目亦冇工具可以安全修正呢啲問題。請自行修正。",
    "missing": "項目環境未安裝 {tool}，所以無法套用佢嘅修正。請喺該環境安裝，或者自行執行佢嘅修正選項。",
    "failed": "{tool} 無法計算修正（結束碼 {code}）：{output}",
    "unplaced": "{path} 對應唔到呢個項目入面唯一一個檔案，所以冇改動。",
    "unfit": "{file} 超過 {limit} MB 或者唔係 UTF-8，所以冇改動。請自行修正。",
    "kept_used": "保留咗 {file} 入面嘅 `{name}`：{user} 經呢個模組使用佢。請將佢列入 `__all__`，或者喺嗰邊直接 import。",
    "kept_export": "保留咗 {file} 入面嘅 `{name}`：佢似係 re-export。請將佢列入 `__all__`，或者自行移除。",
    "kept_entry_point": "保留咗 {file} 嘅 `{name}`：有伺服器或者指令稿由佢啟動。請將佢列入 `__all__`。",
    "kept_in_text": "保留咗 {file} 嘅 `{name}`：有 doctest、型別註解或者會被求值嘅字串用到佢。請喺嗰度 import，或者自行移除。",
    "kept_fixture": "保留咗 {file} 入面嘅 `{name}`：pytest 會按名稱喺嗰度搵佢。請搬去 conftest.py，或者列入 `__all__`。",
    "kept_misspelt": "保留咗 {file} 入面嘅 `{name}`：未定義嘅 `{slip}` 可能係佢打錯字。",
    "still_failing": "{tool} 仍然報告相同問題",
}
