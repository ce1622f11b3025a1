from detour.text import Catalog

MESSAGES: Catalog = {
    "cannot_roll_back": "還原唔到未完成嘅 {detour}：{why} 請處理好之後再繼續。",
    "config_changed": "使用執行開始之後改動過嘅 {file}（已完成嘅步驟仍然會略過）",
    "config_gone": "{file} 已經唔存在，所以流程繼續唔到。請還原檔案，或者重新執行。",
    "finished": "編號 {run} 嘅執行已經結束，冇嘢可以繼續。請用 `detour run` 重新執行。",
    "going_to": "即將{what}。",
    "needs_consent": "要繼續就必須{what}。如果同意，請執行 `detour resume {flag}`。",
    "not_a_command": "編號 {run} 嘅執行唔係指令或者流程，Detour 重新啟動唔到。請自行啟動；`detour doctor --fix` 會還原未完成嘅修改。",
    "not_stored": "編號 {run} 嘅執行用咗嘅指令含有機密資料或者讀取咗管道輸入，兩者都唔會儲存。請自行再執行該指令。",
    "nothing": "呢度冇嘢可以繼續。`detour log` 會列出最近嘅執行。",
    "rebase_taken_back": "已經將做到一半嘅 rebase 還原到開始之前。",
    "restarting": "重新執行 `{command}`。",
    "rolled_back": "已經還原未完成嘅 {detour}。",
    "superseded": "繼續舊嘅執行，即使同一個流程之後已經通過",
    "survivors": "終止中斷咗嘅步驟遺留落嚟嘅程序：{processes}",
}
