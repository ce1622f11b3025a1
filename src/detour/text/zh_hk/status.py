from detour.text import Catalog

MESSAGES: Catalog = {
    "dismissed": "已經關閉 {count} 項。",
    "fix": "`detour fix {id}`",
    "no_runs": "呢度未有執行記錄。可以試下 `detour run -- COMMAND`。",
    "no_such_item": "搵唔到唯一符合 `{name}` 嘅通知或者中斷記錄。`detour status` 會列出全部。",
    "notice": "通知 {id}（{kind}，{count} 次）：{command}\n  {explanation}\n  下一步：{step}",
    "quiet": "冇執行中或者中斷咗嘅工作，亦冇通知。",
    "running": "編號 {run_id} 嘅執行而家進行到 {unit_type} {unit_id}（PID {pid}，開始時間 {started_at}）。",
    "see_log": "詳情請睇 `detour log {run}`。",
}
