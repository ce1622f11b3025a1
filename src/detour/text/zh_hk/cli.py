from detour.text import Catalog

MESSAGES: Catalog = {
    "bug": "Detour 本身出咗錯（{error}）。請連同 {path} 入面嘅追蹤記錄一齊回報；`detour status` 會顯示未完成嘅工作。",
    "cwd_gone": "目前嘅資料夾已經被刪除。請 `cd` 去一個存在嘅資料夾。",
    "go_ahead": "要唔要繼續？",
    "language": "冇 `{language}` 呢種語言。請揀以下其中一種：{known}。",
    "misspelt_command": "冇 `{name}` 呢個指令。你係咪想用 `detour {nearest}`？",
    "more_lines": "……仲有 {count} 行；--dry-run 會顯示全部。",
    "needs_run": "要執行程式，請用 `detour run -- {words}`。",
    "no_command": "請指定指令。`detour --help` 會列出所有指令。",
    "platform": "Detour 只支援 Linux 同 macOS。Windows 請用 WSL。",
    "stopped": "收到訊號，已經停止。",
    "system_error": "{path}：{error}。請處理好之後再試。",
    "unknown_command": "冇 `{name}` 呢個指令。要執行程式，請用 `detour run -- {words}`；`detour --help` 會列出所有指令。",
    "usage": "{problem}。請參閱 `{command} --help`。",
    "wants_seconds": "`{value}` 唔係有效嘅時限。請輸入正數嘅秒數。",
}
