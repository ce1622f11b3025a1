from detour.text import Catalog

MESSAGES: Catalog = {
    "broken_plugin": "插件 {name} 載入唔到（{error}）。請升級或者移除佢。",
    "damaged_journal": "編號 {run} 嘅執行日誌有 {count} 行已經損壞。",
    "git_lock": "{lock} 冇程序持有。請停止所有 git 同編輯器程序，再執行 `detour doctor --fix --allow lock-removal`。",
    "half_applied": "編號 {run} 嘅執行喺套用 {detours} 期間中斷。",
    "healthy": "冇發現問題。",
    "hook_fired": "{settings} 入面嘅 {agent} hook 最近一次喺 {time} 見到錯誤。",
    "hook_unfired": "{settings} 入面嘅 {agent} hook 喺呢度未見過錯誤。",
    "issue": "{code}：{message}",
    "lock_out_of_sight": "{lock} 可能仍然有人用緊：喺呢度睇唔到部分程序，例如身處沙盒或者容器。請喺外面執行 `detour doctor`；或者確定裏外都冇 git 或者編輯器用緊呢個儲存庫之後，執行 `{command}`。",
    "mended": "已經處理 {code}（{run}）。",
    "next_fix": "`detour doctor --fix` 會處理可以安全處理嘅問題。",
    "owner_out_of_sight": "Detour 喺沙盒或者容器入面，睇唔到外面嘅程序",
    "stale_crash_lock": "編號 {run_id} 嘅執行（PID {pid}，開始時間 {started_at}）喺 {unit_type} {unit_id} 中斷。`detour status` 會顯示點樣繼續。",
    "survivors": "編號 {run} 嘅執行已經中斷，但佢嘅程序仲運作緊：{processes}。",
}
