from detour.text import Catalog

MESSAGES: Catalog = {
    "bad_argument": "`{tool}` 無法使用參數 `{argument}`：{problem}。",
    "broke": "工具意外出錯（{error}）。`status` 工具會顯示未處理嘅事項。",
    "commit": "更新 {files}",
    "message_and_paths": "要 commit，請同時提供 `message` 同 `paths`；只同步就兩樣都唔使提供。",
    "needs_extra": "`detour mcp` 需要 `mcp` 附加套件。請連埋佢重新安裝 Detour。如果用 pipx，請喺 Detour 嘅原始碼資料夾執行 `pipx install --force '.[mcp,ui]'`。",
    "no_commands": "呢個伺服器只會執行 detour.toml 入面嘅流程同步驟。用戶可以用 `detour mcp --allow-commands` 啟動，以容許任何指令。",
    "no_json": "`detour mcp` 嘅 stdout 用嚟傳送協定訊息，所以唔接受 --json。",
    "no_question": "呢條問題已經回答咗。請重新呼叫工具。",
    "not_written": "冇寫入任何內容。{reason}",
    "settings_file": "{path} 載有代理程式或者 Detour 自己嘅設定，呢啲工具唔會讀取或者修改。請交由用戶處理。",
    "unknown_argument": "`{tool}` 冇 {unknown} 呢個參數。可用參數：{known}。",
    "untrusted": "{file} 現時嘅內容未獲信任，所以冇執行任何步驟。只有用戶可以喺閱讀之後，喺該資料夾執行 `detour trust`。",
    "worker_died": "操作未完成就被終止。`status` 工具有相關報告。",
    "working": "仍然處理緊。",
}
