from detour.text import Catalog

MESSAGES: Catalog = {
    "applied": "已經修正。請再執行指令確認；可以用 `detour undo` 復原。{details}",
    "being_fixed": "通知 {notice} 已經喺度修正緊。`detour status` 會顯示佢有冇關閉。",
    "no_notices": "冇通知需要修正。要根據記錄檔修正，請用 `detour fix --from FILE`。",
    "no_such_notice": "搵唔到唯一符合 `{notice}` 嘅通知，可能已經修正咗。`detour status` 會列出所有通知。",
    "notice_changed": "通知 {notice} 而家講緊另一個錯誤。請先再睇一次。",
    "notice_or_file": "請指定通知或者 --from，唔可以兩樣都指定。",
    "too_large": "輸入超過 {limit} MiB。請只提供失敗嘅部分。",
    "unreadable": "讀取唔到 {file}：{error}。請檢查路徑。",
}
