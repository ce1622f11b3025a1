from detour.text import Catalog

MESSAGES: Catalog = {
    "verified": "已經套用 {detour}：{summary}。",
    "rolled-back": "試過 {detour}（{summary}），已經還原：{detail}",
    "stopped-short": "{detour} 只完成咗一部分（{summary}）：{detail}",
    "declined": "{detour}：{detail}",
    "refused": "按你嘅要求，冇套用 {detour}。",
    "needs-confirmation": "{detour} 需要你同意先可以{summary}。{detail}",
    "proposed": "{detour} 將會{summary}。{detail}",
    "limit-reached": "{detour} 已經停止：{detail}",
}
