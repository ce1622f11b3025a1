from detour.text import Catalog

MESSAGES: Catalog = {
    "too_large": "{file} 超過 {limit} MB，Detour 唔會修改。請自行修正。",
    "unparsable": "{file} 無法解析為 Python（{error}）。請先修正呢個問題。",
    "unencodable": "用 {encoding} 編碼無法準確修改 {file}。請另存為 UTF-8 再試。",
    "add": "喺 {file} 加入 {statements}",
    "follow": "喺 {file} 改用 `{statement}`，跟返搬咗位嘅模組",
    "add_more": "{first}，並修正另外 {count} 個檔案嘅 import",
    "misspelt": "{file}:{line}：`{name}` 似係 `{meant}` 打錯字。請改正；如果真係指 `{name}`，請加入 import。",
    "tie": "{file}:{line}：`{name}` 可以係 {options} 其中之一。請加入你想要嗰個。",
    "cycle": "{file}:{line}：`{name}` 需要 `{statement}`，但會造成循環 import。請喺函數入面 import，或者將佢搬去雙方都可以 import 嘅模組。",
    "lacks": "{file}:{line}：`{statement}` 可以定義 `{name}`，但佢冇 `{missing}`。請檢查屬性名稱，再加入 import。",
    "not_installed": "{file}:{line}：`{name}` 應該需要 `{statement}`，但喺呢個環境載入唔到。請安裝套件再執行。",
    "uninstalled_rival": "{file}:{line}：`{name}` 可能係 `{other}`，亦可能係未安裝套件嘅 "
    "`{statement}`。請安裝後再執行，或者加入你想要嗰個。",
    "module_or_variable": "{file}:{line}：`{name}` 可能係未賦值嘅變數。請先賦值；"
    "如果你指嘅係模組，就加入 `{statement}`。",
    "unknown": "{file}:{line}：項目、標準庫同已安裝套件都冇符合 `{name}` 用法嘅定義。請自行定義，或者加入 import；如果佢係別名，請寫 `import ... as {name}`。",
    "unplaced": "`{name}` 未有定義，但 Detour 喺呢個項目搵唔到相關檔案。請睇記錄檔確認佢喺邊度使用。",
    "notebook": "{file} 入面嘅 `{name}` 未有定義。Detour 唔會修改 notebook，請自行加入 import。",
    "typing_only": "{file} 只喺 TYPE_CHECKING 之下 import `{name}`，但執行時需要佢。請將 import 搬出嗰個區塊，或者為註解加引號。",
    "conditional": "{file} 只喺 `try` 或 `if` 入面 import `{name}`，而嗰句 import 失敗咗或者冇執行。請安裝佢嘅套件，或者處理冇佢嘅情況。",
    "too_late": "{file} 有定義 `{name}`，但唔係喺使用之前，或者唔喺同一個作用域。請搬動定義；並冇欠缺 import。",
    "not_used": "{file} 冇直接使用 `{name}`。如果檔案已經改過，請重新執行指令；否則請檢查 doctest 同會被求值嘅字串。",
    "not_in_package": "已安裝嘅 `{origin}` 冇 `{name}`。請檢查串法，同埋項目需要嘅套件版本。",
    "circular": "`{origin}` 有定義 `{name}`，所以應該係未載入完就被要求提供。請解除循環 import，例如改喺函數入面 import。",
    "renamed": "`{origin}` 冇 `{name}`，但有 `{meant}`。請改正名稱。",
    "moved_twice": "`{origin}` 冇 `{name}`；{files} 各有一個。請 import 你想要嗰個。",
    "moved_cycle": "`{name}` 已經搬咗，但喺 {file} 寫 `{statement}` 會造成循環 import。請喺使用佢嘅函數入面 import。",
    "gone": "`{origin}` 冇 `{name}`，項目其他模組亦冇提供。請自行定義，或者移除呢個 import。",
    "still_undefined": "{file} 入面嘅 `{name}` 仍然未有定義",
    "does_not_load": "`{statement}` 喺項目環境入面執行失敗",
}
