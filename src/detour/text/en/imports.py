from detour.text import Catalog

MESSAGES: Catalog = {
    "too_large": "{file} is over {limit} MB, so Detour does not edit it. Fix it by hand.",
    "unparsable": "{file} cannot be read as Python ({error}). Fix that first.",
    "unencodable": "{file} cannot be edited exactly in {encoding}. Save it as UTF-8 and try again.",
}
