from detour.text import Catalog

MESSAGES: Catalog = {
    "opening": (
        "用法：detour COMMAND [OPTIONS]\n\n"
        "指令因為已知原因失敗嗰陣，Detour 會套用修正、驗證，然後繼續。\n\n"
        "  detour run -- pytest    用一個指令試下\n"
        "  detour install shell    照常輸入指令，失敗就即場修復"
    ),
    "closing": "`detour COMMAND --help` 會用英文解釋個別指令。所有指令都接受 --json 同 --lang。",
    "to_set_up": "啟用或者停用：",
    "install": "為你嘅 shell 或者代理程式設定 Detour",
    "uninstall": "由你嘅 shell 或者代理程式移除 Detour",
    "shell": "印出 shell 函式，唔使安裝都可以試用",
    "completion": "印出 bash、zsh 或者 fish 嘅自動完成設定",
    "to_repair": "修復失敗：",
    "run": "執行一個指令或者 detour.toml 嘅步驟，並修復已知嘅失敗",
    "fix": "為已經發生咗嘅失敗套用修正",
    "explain": "根據指令嘅輸出解釋出咗咩問題，唔會改動任何嘢",
    "to_review": "查看經過，或者復原：",
    "status": "列出未處理嘅失敗，同埋執行中或者中斷咗嘅工作",
    "log": "顯示最近嘅執行，連同每項修正嘅差異",
    "output": "印出或者搜尋上一個指令嘅輸出",
    "undo": "復原上一次執行嘅修正",
    "ui": "喺本機網頁顯示以上所有資料",
    "to_automate": "自動執行項目嘅檢查：",
    "init": "建立 detour.toml，以呢個項目嘅檢查做步驟",
    "resume": "由失敗或者中斷咗嘅步驟繼續",
    "catalog": "列出已知嘅修正方案，或者草擬你自己嘅方案",
    "trust": "允許呢個項目嘅 detour.toml 使用自訂修正方案同指令",
    "fleet": "喺多個儲存庫執行同一組步驟",
    "to_build": "整合到代理程式或者服務：",
    "mcp": "透過 MCP 向代理程式提供 Detour 嘅工具",
    "patch": "準確套用模型寫嘅修改，否則完全唔改",
    "sync": "令 git 儲存庫同遠端保持同步，唔會因為 fetch 而卡住",
    "to_troubleshoot": "檢查 Detour 本身：",
    "doctor": "檢查設定，並清理異常終止之後留低嘅嘢",
    "forensics": "印出最近執行嘅報告，方便回報問題",
}
