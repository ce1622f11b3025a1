from detour.text import Catalog

MESSAGES: Catalog = {
    "also_failed": "以下步驟亦都失敗，原因見 job 嘅摘要：{steps}。",
    "keep": "呢啲修正只存在於 runner。請喺本機執行同一個流程，或者套用 detour log --patch 嘅輸出，然後 commit。",
    "repaired": "要套用修正先至通過，呢個修正仍然需要 commit：{summary}",
}
