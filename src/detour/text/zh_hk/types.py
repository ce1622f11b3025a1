from detour.text import Catalog

MESSAGES: Catalog = {
    "summary": "喺 {files} 為 {names} 寫 {count} 個型別註解",
    "real_errors": "呢啲型別錯誤唔係因為欠缺註解。請改正程式碼。",
    "decorated": "{place}：{name} 嘅裝飾器會按註解運作，加註解可能改變佢嘅行為。請自行加註解。",
    "no_evidence": "{place}：項目入面冇證據顯示 {subject} 係咩型別。請自行加註解。",
    "rejected": "{place}：{subject} 似係 {annotation}，但檢查工具隨即報告：{error}。請先改正，再加註解。",
    "new_error": "新註解喺 {file} 引起新錯誤：{error}",
    "no_checker": "搵唔到項目嘅 {tool}。請安裝，或者啟用佢所在嘅環境。",
    "checker_failed": "{tool} 檢查唔到項目，所以冇加任何註解：{output}",
}
