"""A change, in words."""

from pipeline.screens.model import Change
from pipeline.text import shorten

# As much of a text as fits in a sentence.
MAX_QUOTED = 80


def in_words(change: Change) -> str:
    """Returns the few words that a trace's sentence has for it."""
    before, after = (
        _short(change.before_value or change.before_text),
        _short(change.after_value or change.after_text),
    )
    if change.change == "visual":
        return (
            f"{after or before or ('the layout' if change.aspect == 'layout' else 'a part')} looks different"
        )
    if change.change == "changed":
        return f"{before or 'a text'} → {after or 'another text'}"
    if change.change == "removed":
        return f"{before or 'a text'} is gone"
    if change.change == "moved":
        return f"{after or before or 'a part'} moved"
    if change.element_type == "error":
        return f"the error {after} appeared" if after else "an error appeared"
    return f"{after or 'a text'} appeared"


def described(change: Change) -> str:
    """Returns its `description`, as the view `changes` words it."""
    text = change.before_text if change.after_text is None else change.after_text
    named = f': "{text}"' if text else ""
    if change.change == "visual":
        return f"{change.aspect or 'appearance'} changed{named}"
    if change.change != "changed":
        value = change.before_value if change.after_value is None else change.after_value
        return f"{change.element_type or 'content'} {change.change}{named}" + (
            f' with the value "{value}"' if value else ""
        )
    label, old, new = "", change.before_text, change.after_text
    if change.before_value != change.after_value:
        label, old, new = named.removeprefix(":"), change.before_value, change.after_value
    return f'{change.element_type or "text"}{label} changed: "{old or ""}" → "{new or ""}"'


def _short(text: str | None) -> str | None:
    return f'"{shorten(text, MAX_QUOTED)}"' if text else None
