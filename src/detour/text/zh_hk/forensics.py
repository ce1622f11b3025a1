from detour.text import Catalog

MESSAGES: Catalog = {
    "cannot_execute": "{unit_type} {unit_id} 執行唔到：程式唔存在，或者冇執行權限。",
    "crash": "{unit_type} {unit_id} 異常終止：{summary}。",
    "limit_reached": "{unit_type} {unit_id} 已經用盡修正方案嘅嘗試次數。",
    "none": "冇。",
    "report": "# Detour 事故分析\n\n{versions}\n\n## 異常\n\n{anomalies}\n\n## 修正方案\n\n{detours}\n\n## 時間線\n\n{timeline}",
    "start_without_end": "{unit_type} {unit_id} 開始咗，但一直冇結束。",
    "stuck_loop": "{unit_id} 連續 {count} 次以同一方式失敗。",
    "unreadable_journal": "佢嘅日誌係空嘅、已經損壞，或者來自較新版本嘅 Detour。",
}
