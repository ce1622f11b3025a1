from detour.text import Catalog

MESSAGES: Catalog = {
    "too_large": "{file} 超過 {limit} MB，Detour 唔會修改。請自行修正。",
    "unparsable": "{file} 唔能夠當 Python 讀取（{error}）。請先修正呢個問題。",
    "unencodable": "用 {encoding} 編碼無法準確修改 {file}。請另存為 UTF-8 再試。",
}
