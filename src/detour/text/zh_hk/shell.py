from detour.text import Catalog

MESSAGES: Catalog = {
    "push_held": "冇推送任何嘢：檢查係靠 Detour 對 {files} 嘅修正先通過，而修正仲未 commit。請 commit 之後再推送；如果唔要呢個修正，再推送一次就得。",
    "broke": "指令執行之後，Detour 本身出錯（{error}）。`detour doctor` 可能會講出原因；設定 DETOUR_OFF=1 就唔會經過 Detour。",
    "broken": "`{shell}` 有 Detour 嘅函式，但係啟動唔到 Detour，所以指令會直接執行。請重新安裝。",
    "cannot_write": "寫入唔到 {file}：{error}。請令佢嘅資料夾可以寫入，或者設定 XDG_DATA_HOME。",
    "changed": "{detour} 改咗 {files}：{summary}（可以用 `detour undo` 復原）。",
    "hangs": "`{shell}` 過咗 {seconds} 秒仍然未啟動。請檢查有冇啟動檔喺度等緊。",
    "in_effect": "{shell}：函式已經生效，由 {file} 載入。",
    "next_person": "只有人先可以確定冇 git 喺度執行緊。請佢喺終端機執行 `detour fix {notice}`，執行前會先詢問。",
    "next_rerun": "Detour 冇重複執行指令。請再執行一次。",
    "not_loaded": "`{shell}` 啟動之後冇 Detour 嘅函式。請重新安裝，並確保啟動檔會執行到 Detour 嗰一行，之前冇 `return` 或者 `exec`。",
    "outdated": "`{shell}` 載入嘅函式嚟自另一個 Detour 或者另一份設定。請重新安裝。",
    "read_only": "{file} 係唯讀，所以冇寫入任何內容。請將佢設為可寫入，或者自己手動修改。",
    "rest_asks": "其他修正都要先得到同意。",
    "rest_yes": "你嘅設定有 `yes = true`，所以其他冇破壞性嘅修正都會直接套用。",
    "start": "之後每個新開嘅 {shell} 都會生效；可以用 `detour doctor` 檢查。",
    "still_loaded": "已經開咗嘅 shell 會保留函式，直至結束或者執行 `export DETOUR_OFF=1`。",
    "switched_off": "`{shell}` 設定咗 DETOUR_OFF，所以指令會直接執行。請取消呢個設定。",
    "unknown": "SHELL 係 `{shell}`，而 Detour 只有 bash、zsh 同 fish 嘅函式。請指定一個：`SHELL=bash detour install shell`。",
    "what_changes": "之後如果檢查、建置、安裝或者 git 指令失敗，Detour 唔會詢問就直接處理：修改你嘅原始碼檔案去修正 import、lint、格式同型別註解，暫存 commit hook 改寫過嘅檔案，再重新執行指令。以下修正方案唔需要同意：{detours}。{rest} 每項改動都會列出，可以用 `detour undo` 復原。設定 DETOUR_OFF=1 可以關閉；你嘅選擇寫喺 {file}。",
    "next_command": "`{command}`。",
}
