"""What a page said of itself when its screenshot was taken."""

import unicodedata

import msgspec

from pipeline.screens.model import Box, ElementType

FIELD_ROLES: dict[str, ElementType] = {
    "textbox": "input",
    "searchbox": "input",
    "spinbutton": "input",
    "combobox": "select",
}
PLAIN_ROLES: dict[str, ElementType] = {"button": "button", "heading": "heading"}
# Their text is a name for those who cannot see them, and is not painted in their box.
PICTURES = frozenset({"img", "image", "figure", "checkbox", "radio", "switch", "slider", "progressbar"})
HOLDERS = frozenset({
    "alertdialog", "application", "banner", "complementary", "contentinfo", "dialog", "document", "form",
    "grid", "group", "iframe", "list", "listbox", "main", "menu", "menubar", "navigation", "radiogroup",
    "region", "row", "rowgroup", "search", "table", "tablist", "tabpanel", "toolbar", "tree",
})  # fmt: skip


class Stated(msgspec.Struct, frozen=True):
    """One recorded element. A field's text is its label."""

    box: tuple[float, float, float, float]
    role: str = "text"
    text: str | None = None
    value: str | None = None

    @property
    def shown(self) -> str:
        """The words that are painted in its box."""
        if self.role in PICTURES or self.role in HOLDERS:
            return ""
        return " ".join(((self.value if self.role in FIELD_ROLES else self.text) or "").split())

    def box_at(self, scale: float) -> Box:
        return Box(*(round(min(max(edge / scale, -1e6), 1e6)) for edge in self.box))


def stated_in(elements: bytes | None) -> list[Stated]:
    """A list that cannot be understood is as good as none: the screen is then read from its pixels."""
    try:
        return msgspec.json.decode(elements, type=list[Stated]) if elements else []
    except (msgspec.DecodeError, UnicodeDecodeError):
        return []


def length_of(words: str) -> int:
    """In letters of the usual width. Accents take no room, and ideographs twice as much."""
    return sum(
        (unicodedata.category(letter) not in ("Mn", "Cf")) + (unicodedata.east_asian_width(letter) in "WF")
        for letter in words
    )
