from detour.text import Catalog

MESSAGES: Catalog = {
    "ambiguous_run": "有幾次執行都符合 `{run}`。請輸入更完整嘅編號；`detour log` 會列出全部。",
    "busy": "另一個 Detour 程序喺度運作緊。請等 `detour status` 顯示冇程序之後再試。",
    "cannot_reverse": "還原唔到 {what}：{error}。備份放喺 {folder}。",
    "cannot_save": "{path} 唔係 {limit} MiB 以內嘅普通檔案，所以建立唔到還原點。請自行修改。",
    "cannot_write": "寫入唔到 {path}：{error}。請處理好之後再試。",
    "changed_meanwhile": "{path} 喺 Detour 處理期間被人改過，所以冇改動佢。請再試一次。",
    "command_failed": "`{command}` 以結束碼 {code} 結束。{output}",
    "damaged_copy": "備份 {path} 已經損壞，所以冇使用。",
    "edited_since": "{path} 喺 Detour 修改之後再被人改過，所以冇改動佢。`detour log` 會顯示 Detour 嘅修改。",
    "foreign_state": "{path} 唔係 Detour 喺呢部機建立嘅，所以唔會使用。請刪除佢，或者將 DETOUR_STATE_DIR 設為可以寫入嘅資料夾。",
    "git_failed": "`git {command}` 失敗：{output}",
    "newer_run": "編號 {run} 嘅執行記錄係由較新版本嘅 Detour 寫入。請升級之後再讀取或者復原。",
    "no_directory": "{path} 唔係資料夾，或者已經唔存在。請檢查路徑。",
    "no_state": "喺 {path} 建立唔到還原點（{error}），所以冇作任何修改。請將 DETOUR_STATE_DIR 設為可以寫入嘅資料夾。",
    "state_deleted": "{path} 喺執行期間被刪除（例如 `git clean -x`），所以冇建立還原點，亦冇作任何修改。請將 DETOUR_STATE_DIR 設為 worktree 以外可以寫入嘅資料夾，再執行一次。",
    "no_such_run": "呢度冇 `{run}` 呢次執行。`detour log` 會列出最近嘅執行。",
    "outside": "{path} 喺項目以外，所以冇改動佢。",
    "read_only": "{path} 係唯讀，所以冇改動佢。請開放寫入權限之後再試。",
    "run_alive": "編號 {run} 嘅執行仲未結束。請等佢完成，或者先停止佢。",
    "unclaimed": "以下檔案喺 Detour 中斷之後有改動，所以冇還原，當中可能有未完成嘅修正：{files}。請自行檢查；修正前嘅備份放喺 {folder}。",
}
