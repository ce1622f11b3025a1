from detour.text import Catalog

MESSAGES: Catalog = {
    "aside": "\n  你未 commit 嘅改動仍然由 {detours} 收起咗。繼續執行或者 `detour undo` 都會將佢哋取返。",
    "async_notify": "`notify` 只會直接呼叫，唔會 await。請提供普通函數。",
    "dismiss": "請自行重新啟動；`detour status --dismiss {run}` 會清除呢份報告。",
    "half": "\n  未完成嘅修正：{detours}。繼續執行或者 `detour undo` 都會將佢還原。",
    "killed": "程序被強制終止，或者容器停咗",
    "log": "\n  記錄檔：{path}",
    "oom": "程序被強制終止，好可能係因為記憶體不足",
    "output": "\n  最後輸出：{lines}",
    "reboot": "電腦重新啟動過",
    "report": "編號 {run_id} 嘅執行喺 {unit_type} {unit_id} 中斷（PID {pid}，開始時間 {started_at}）。\n  可能原因：{cause}。{output}{half}{where}\n  下一步：{next}",
    "resume": "`detour resume {run}`",
    "signal": "被 {signal} 終止",
    "signal_oom": "被 SIGKILL 終止，好可能係因為記憶體不足",
    "unit_died": "{unit_type} {unit_id} 異常終止：{summary}。詳情請睇 `detour log`。",
}
