from detour.text import Catalog

MESSAGES: Catalog = {
    "exists": "{file} 已經存在，冇作改動。請直接編輯，或者先移走佢。",
    "rewrites": "\n`{command}` 會改寫檔案，所以冇列為步驟。如果漏咗當中嘅檢查，請自行加入。",
    "written": "已經建立 {file}。可以用 `detour run` 執行當中嘅步驟。{steps}",
    "written_empty": "已經建立 {file}，但搵唔到可以用嚟建立步驟嘅工具。請自行加入，再執行 `detour run`。{steps}",
    "no_steps": "{file} 冇任何步驟。請加入有 `id` 同 `run` 嘅 [[steps]]。",
    "no_such_flow": "冇 `{name}` 呢個流程。最接近嘅係 `{nearest}`（全部：{known}）。要執行指令，請用 `detour run -- COMMAND`。",
    "no_such_step": "冇 `{name}` 呢個步驟。呢個流程有 {known}。",
    "passed": "流程已經通過。{table}",
    "skipping": "[{number}/{total}] {step}：之前已經完成",
    "starting": "[{number}/{total}] {step}：{command}",
    "stopped": "流程停咗喺 {step}。`detour resume` 會由嗰度繼續。{table}",
    "warnings": "流程已經結束，但有警告。{table}",
}
