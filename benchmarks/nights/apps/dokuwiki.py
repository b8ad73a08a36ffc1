"""DokuWiki 2022-07-31a, a wiki (GPL 2): prose, an editor, and a list of changes that grows.

Needs Debian's packages: `apt install faketime dokuwiki php-cli php-xml`. Its own site is left alone.
"""

import os
from random import Random

from benchmarks.nights.app import HOST, App, ahead, on
from benchmarks.nights.tasks import Click, Field, Scroll, Task

PROGRAM = "/usr/share/dokuwiki"
FOLDERS = "attic cache index locks log media media_attic media_meta meta pages tmp"
SETTINGS = """<?php
$conf['title'] = 'Allotment Society';
$conf['savedir'] = '{home}/data';
$conf['sidebar'] = 'sidebar';
$conf['useacl'] = $conf['updatecheck'] = $conf['dnslookups'] = $conf['usedraft'] = $conf['locktime'] = 0;
"""
ADVICE = {
    "Watering": "Water early, at the root, and put the hose back on its reel when you have done.",
    "Compost": "Turn the left bay each fortnight. Cooked food and bindweed stay out of it.",
    "Bonfires": "Burn only after dusk, between October and March, and never leave the embers.",
    "Sheds": "A shed may cover a tenth of a plot, and must not shade the neighbour's beds.",
    "Paths": "Keep the path on your north side mown, and wide enough for a barrow.",
    "Bees": "The hives by the railway belong to the society. Ask before you go inside the fence.",
}
PAGES = {
    "start": "====== Welcome ======\nForty plots beside the river. Read the [[handbook]] first.\n\n"
    "^ Plot ^ Rent ^ Water ^\n| Full | £48 | included |\n| Half | £26 | included |\n| Bed | £9 | shared |\n",
    "sidebar": "  * [[start|Front page]]\n  * [[handbook|Handbook]]\n  * [[notices|Notices]]\n",
    "handbook": "====== Handbook ======\n" + "".join(f"===== {k} =====\n{v}\n" for k, v in ADVICE.items()),
}
CROPS = ("beans", "leeks", "onions", "rhubarb", "squash", "garlic", "kale", "plums", "beetroot", "peas")
NOTES = ("sowing times", "a better variety", "slugs again", "spelling", "harvest weights", "frost warning")
DETOURS = [Click("Sitemap"), Click("Media Manager")]


class Site(App):
    content = "#dokuwiki__content .page"
    size = (1366, 768)
    tasks = (
        Task(
            "wiki_notice",
            "Post the notice of the work party.",
            "/doku.php",
            [
                Click("Notices"),
                Click("Edit this page", "#dokuwiki__pagetools .edit a"),
                [
                    Field(
                        "Text", "#wiki__text", "Work party at the east gate.", "Work party at the west gate."
                    ),
                    Field("Edit summary", "#edit__summary", "announce the work party"),
                ],
                Click("Save", "#edbtn__save"),
            ],
            DETOURS,
            banner="body",
            cookies=True,
        ),
        Task(
            "wiki_search",
            "See what is new, and look up the rule on bonfires.",
            "/doku.php",
            [
                Click("Recent Changes"),
                [Field("Search", "#qsearch__in", "embers", "barrow", enter=True)],
                Click("handbook", ".search_results a.wikilink1"),
                Scroll(140, 330),
            ],
            DETOURS,
            cards="#dokuwiki__content > .pad",
            pointer=True,
        ),
    )

    def install(self) -> None:
        for folder in FOLDERS.split():
            (self.home / "data" / folder).mkdir(parents=True)
        (self.home / "local.php").write_text(SETTINGS.format(home=self.home))
        (self.home / "plugins.php").write_text("<?php $plugins['testing'] = 0;")
        (self.home / "first.php").write_text(f"<?php define('DOKU_CONF', '{self.home}/');")
        for name, text in PAGES.items():
            self._save(0, name, text, "first draft")
        self.call(*self._php(0), f"{PROGRAM}/bin/indexer.php")

    def live_a_day(self, night: int, dice: Random) -> None:
        # faketime moves the times of files along with the clock, so they are moved back.
        for path in (self.home / "data").rglob("*") if night else ():
            written = path.stat().st_mtime - (ahead(night) - ahead(night - 1))
            os.utime(path, (written, written))
        self._save(night, "notices", "There are no notices.", "cleared")
        for crop in dice.sample(CROPS, dice.randint(1, 2)):
            self._save(night, f"crops:{crop}", "Notes. " * dice.randint(5, 90), dice.choice(NOTES))

    def command(self, night: int) -> list[str]:
        return [*self._php(night), "-S", f"{HOST}:{self.port}", "-t", PROGRAM]

    def _php(self, night: int) -> list[str]:
        return [
            *on(night),
            "php",
            "-d",
            "error_reporting=E_ERROR",
            "-d",
            f"auto_prepend_file={self.home}/first.php",
        ]

    def _save(self, night: int, page: str, text: str, note: str) -> None:
        (self.home / "page.txt").write_text(text, "utf-8")
        self.call(*self._php(night), f"{PROGRAM}/bin/dwpage.php", "commit", "-m", note, "page.txt", page)
