from detour.text import Catalog

MESSAGES: Catalog = {
    "incomplete": "`detour undo {run}` 會再試呢次執行；如果仍然復原唔到，`detour undo` 會轉去處理之前嘅執行。",
    "left": "未復原：{files}。",
    "nothing": "呢度冇嘢可以復原。`detour log` 會列出最近嘅執行。",
    "nothing_in_run": "編號 {run} 嘅執行冇作任何修改，或者已經復原咗。",
    "nothing_in_session": "工作階段 {session} 冇嘢可以復原。要復原其他執行，請指定 `detour log` 入面嘅編號。",
    "patch_is_earlier": "最後一次執行冇作任何修改。`detour log --patch {run}` 會印出最近一次有修改嘅執行。",
    "removed": "已經刪除嗰次執行建立嘅 {files}。",
    "restored": "已經還原 {files}。",
    "undone": "已經復原 {detours}（編號 {run}）。",
}
