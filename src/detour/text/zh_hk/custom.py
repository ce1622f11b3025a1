from detour.text import Catalog

MESSAGES: Catalog = {
    "about": "見到「{signature}」就執行 `{fix}`。",
    "agent_task": "`{command}` 失敗，結束碼係 {code}。請修正原因，唔好略過或者刪除測試。",
    "ask_agent": "將錯誤交畀 `{command}` 處理",
    "branch_switched": "修正切換咗去另一個分支，所以保留咗佢嘅修改。請切換返 {branch}，再執行 `detour undo`。",
    "bring_back": "如果被還原嘅改動當中有你自己嘅，可以用 `git apply {patch}` 取返。",
    "changes": "{files} 有以下改動：\n{diff}",
    "check_failed": "檢查指令 `{command}` 失敗。{output}",
    "commit_dropped": "分支已經由 commit {commit} 移返去原位。如果入面有你嘅改動，`git cherry-pick {commit}` 可以取返。",
    "edited_tests": "佢修改咗 {files} 入面嘅測試。請檢查測試內容有冇被削弱。",
    "matched": "呢個錯誤符合 {detour}。",
    "not_undoable": "以下檔案嘅改動唔喺備份範圍之內，`detour undo` 復原唔到：{files}。",
    "pushed": "修正嘅 commit {commit} 已經推送，所以保留咗。請用 `git revert`。",
    "repository_moved": "修正之後有新嘅 commit 或者暫存內容，所以保留咗修正。`detour log` 會顯示佢嘅修改。",
    "run": "執行 `{command}`",
    "slow_regex": "{detour} 嘅 `regex` 處理呢段輸出用咗超過 {seconds} 秒。請用 `^` 或者固定文字做開頭。",
    "too_much": "需要先備份嘅內容超過 {limit} MiB 或者 {files} 個檔案。請 commit 或者忽略佢哋，或者收窄 `changes`。",
    "unfit_capture": "擷取到嘅文字 {text} 可能會被當成選項，或者太長。請收窄 `regex`。",
    "weakened_tests": "佢略過或者刪除咗 {files} 入面嘅測試或者斷言，就算通過都證明唔到問題已經解決。",
}
