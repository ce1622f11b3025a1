"""What is derived no longer matches its source."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "relock": "用 {tool} 更新 {lock}，其他版本保持不變",
    "would_move": "更新 {lock} 會連 {changes} 都改埋。如果你想咁做，請執行 `{command}`。",
    "in_step": "`{command}` 冇改動 {lock}。請對比失敗指令嘅選項。",
    "not_aside": "{lock} 只可以喺原位更新。請執行 `{command}`。",
    "tool_missing": "更新 {lock} 需要 {tool}，但 PATH 入面冇。",
    "lock_elsewhere": "嗰個 {lock} 喺項目以外嘅 {path}。請喺嗰度更新。",
    "which_lock": "項目有 {count} 個叫 {lock} 嘅檔案。請喺過時嗰個嘅資料夾執行指令。",
    "old_format": "Detour 檢查唔到呢種格式嘅 {lock} 入面嘅版本。請執行 `{tool} install`。",
    "would_add": "`go mod tidy` 會下載 go.mod 冇列出嘅 {names}。請先檢查 import，再自行執行。",
    "vendor_edited": "重新產生 vendor 會覆蓋入面未 commit 嘅改動：{files}。請先 commit 或者移走。",
}
