"""`detour explain`."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "needs_input": "explain 由 stdin 讀取指令嘅輸出：`pytest 2>&1 | detour explain`",
    "too_large": "輸入超過 {limit} MB。請只傳入有失敗嘅部分，例如記錄檔結尾：`tail -n 20000 LOG | detour explain`",
    "passed": "指令以 0 結束，輸出亦冇顯示任何被隱藏嘅失敗。",
    "answer": "結束碼 1 只係呢個指令答「否」嘅方式，並冇失敗。",
    "empty": "冇輸出可以解釋。錯誤訊息會寫去 stderr，請喺管道前面加上 `2>&1`。",
    "hidden": "呢次並未通過：管道或串連指令隱藏咗失敗嘅結束碼。",
    "perhaps": (
        "unknown: 可能係 {kind}，但係單憑輸出確定唔到。用 `detour run` 執行時，{detour} 會檢查項目。"
    ),
    "detour": "用 `detour run` 執行時，會交由 {detour}（{safety}）處理。",
    "doubtful": "指令以 0 結束，未能肯定有失敗。管道或者指令串可能遮住咗失敗，而以下幾行睇落似錯誤：",
    "narrow": "只執行失敗嘅部分：{command}",
}
