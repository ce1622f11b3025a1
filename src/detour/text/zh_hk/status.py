from detour.text import Catalog

MESSAGES: Catalog = {
    "dismissed": "已經關閉 {count} 項。",
    "no_commands": "呢度未有指令經 Detour 執行過，所以冇保留任何輸出。",
    "no_output": "嗰次執行冇啟動任何指令，所以冇輸出。`detour log` 會列出其他執行。",
    "no_runs": "呢度未有執行記錄。可以試下 `detour run -- COMMAND`。",
    "no_such_item": "搵唔到唯一符合 `{name}` 嘅通知或者中斷記錄。`detour status` 會列出全部。",
    "notice": "通知 {id}（{kind}，{count} 次）：{command}\n  {explanation}\n  下一步：{step}",
    "output_cut": "輸出太長，冇完整保留；`[...]` 標示咗缺少嘅部分。",
    "output_empty": "`{command}`（編號 {run}）冇任何輸出。",
    "output_lacks": "`{command}`（編號 {run}）嘅輸出入面搵唔到。",
    "quiet": "冇執行中或者中斷咗嘅工作，亦冇通知。",
    "running": "編號 {run_id} 嘅執行而家進行到 {unit_type} {unit_id}（PID {pid}，開始時間 {started_at}）。",
    "see_log": "詳情請睇 `detour log {run}`。",
    "elsewhere": "（喺 {folder}）{step}",
}
