from detour.text import Catalog

MESSAGES: Catalog = {
    "path": "項目入面最接近嘅係：{paths}。",
    "branch": "呢度冇分支叫 `{name}`。最接近嘅係：{names}。",
    "module": "{folder} 冇 `{name}` 呢個模組。最接近嘅係：{names}。",
    "no_module": "{folder} 冇 `{name}` 呢個模組。",
    "signature": "{place} 定義咗 `{signature}`。",
    "member": "`{owner}`（{place}）入面最接近 `{name}` 嘅係：{names}。",
    "uncollected": "{file} 存在，但仲未收集。請執行 `{command}`。",
    "url": "最接近嘅 URL 名稱：{names}。",
    "template": "項目有 {file}，但 Django 叫佢做 `{called}`，唔係 `{name}`。",
    "unsearched": "項目有 {file}，但 Django 喺嗰度搵唔到佢。請檢查設定入面嘅 TEMPLATES 同 INSTALLED_APPS。",
    "go_folder": "Go 將 `{name}` 當成 import 路徑。資料夾要寫做 `./{name}`。",
    "go_language": "限制嚟自 {file} 嘅 `go {version}`，唔係已安裝嘅 Go。請改用其他寫法，或者將嗰行升到 {wanted}，但舊版本嘅用戶就用唔到。",
    "go_major": "`{name}` 係 {file} 嗰個模組嘅舊主版本，`go get` 會下載舊版。呢度嘅程式碼係 `{meant}`。",
    "golangci": "設定係為 golangci-lint 1 而寫，但執行嘅係較新版本。請改用第 1 版，或者用 `golangci-lint migrate --skip-validation` 轉換，佢會保留副本。",
    "cut_off": "`tail` 截走咗：{cause}",
    "more_cut_off": "`detour output --failures` 會列出其餘嘅。",
}
