from detour.text import Catalog

MESSAGES: Catalog = {
    "applied": "已經修正。請再執行指令確認；可以用 `detour undo` 復原。{details}",
    "being_fixed": "通知 {notice} 已經喺度修正緊。`detour status` 會顯示佢有冇關閉。",
    "commit_gone": "指令失敗時嘅 commit {commit} 已經唔喺呢個儲存庫。`git reflog` 會列出仲存在嘅 commit。",
    "commit_is_safe": "指令失敗時嘅 commit {commit} 已經喺 {branch} 上，唔需要救援。請喺分支上再執行指令。",
    "conflict_over": "git 已經離開咗呢個通知講嘅衝突；`git status` 會顯示現況。`detour status --dismiss {notice}` 會關閉通知。",
    "folder_gone": "指令係喺 {folder} 失敗，但呢個資料夾已經唔存在。請將佢放返原位，或者用 `detour status --dismiss {notice}` 關閉通知。",
    "head_moved": "指令失敗之後 HEAD 移動過，而通知冇記低原本嘅位置。請返去嗰度（`git reflog` 會列出每次移動），再執行 `{command}`。",
    "no_notices": "冇通知需要修正。要根據記錄檔修正，請用 `detour fix --from FILE`。",
    "no_such_notice": "搵唔到唯一符合 `{notice}` 嘅通知，可能已經修正咗。`detour status` 會列出所有通知。",
    "notice_changed": "通知 {notice} 而家講緊另一個錯誤。請先再睇一次。",
    "notice_or_file": "請指定通知或者 --from，唔可以兩樣都指定。",
    "other_checkout": "指令係喺 {then} 失敗，但而家已經切換咗去其他地方。請用 `{back}` 返去，再執行 `detour fix {notice}`。",
    "other_conflict": "git 而家遇到嘅衝突唔係呢個通知講嗰個。要處理而家呢個，請執行 `{command}`。`detour status --dismiss {notice}` 會關閉通知。",
    "other_python": "指令係喺 {python} 失敗，但佢已經唔存在，或者指令而家唔會再用佢。請喺你想用嘅環境執行 `{command}`。",
    "rescue_left_behind": "喺 HEAD 已經離開嘅 {commit} 建立 {branch}",
    "rescued_aside": "{branch} 只存在於本機。要繼續處理，請執行 `git switch {branch}`。",
    "too_large": "輸入超過 {limit} MiB。請只提供失敗嘅部分。",
    "unreadable": "讀取唔到 {file}：{error}。請檢查路徑。",
    "which_python": "通知冇記低 {pythons} 之中邊個失敗。請喺你想用嘅環境執行 `{command}`。",
}
