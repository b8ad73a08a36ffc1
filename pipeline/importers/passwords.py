"""Keeps what was typed into password fields out of a trace."""

import re
from typing import Any
from urllib.parse import quote, quote_plus

HIDDEN = "[password]"
# A shorter password is hidden only where it was typed: anywhere else, it would be there by chance.
_MIN_TRACED_PASSWORD = 4


class Passwords(set[str]):
    def hidden_in(self, value: Any) -> Any:
        """A task often spells out the password that is typed later, and a form may put it into a URL."""
        if isinstance(value, dict):
            return {key: self.hidden_in(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.hidden_in, value))
        for word in sorted(self, key=len, reverse=True) if isinstance(value, str) else ():
            if len(word) >= _MIN_TRACED_PASSWORD:
                spellings = "|".join(map(re.escape, (word, quote(word, ""), quote_plus(word))))
                value = re.sub(f"(?<![A-Za-z0-9])(?:{spellings})(?![A-Za-z0-9])", HIDDEN, value)
        return value
