"""Roundup 2.6, an issue tracker (MIT), in its classic look: dense tables, and a list that grows.

Needs `apt install faketime`, and on PATH the commands of a venv with `pip install roundup==2.6.0`.
"""

import os
from random import Random

from benchmarks.nights.app import HOST, App, on
from benchmarks.nights.tasks import Click, Field, Scroll, Task

THINGS = (
    "Scanner",
    "Door badge",
    "Payroll export",
    "Guest network",
    "Projector",
    "Mail filter",
    "Lift phone",
)
TROUBLES = ("is slow", "needs an update", "stops at noon", "shows old data", "is too loud", "has moved")
FIRST = ("Boiler room sensor reads low", "Boiler service is due", "Label the spare keys", "Order more toner")
DETOURS = [Click("Show Unassigned"), Click("Lost your login?")]


class Site(App):
    content = "main"
    size = (1152, 600)
    tasks = (
        Task(
            "roundup_report",
            "Report that the dishwasher leaks.",
            "/desk/",
            [
                [
                    Field("Login", "[name=__login_name]", "admin"),
                    Field("Password", "[name=__login_password]", "demo"),
                ],
                Click("Login", "input[value=Login]"),
                Click("Create New", "a[href='issue?@template=item']"),
                [
                    Field(
                        "Title",
                        "[name=title]",
                        "Dishwasher leaks in kitchen 3",
                        "Dishwasher leaks in kitchen 8",
                    ),
                    Field("Priority", "[name=priority]", "urgent", menu=True),
                    Field("Change Note", "[name='@note']", "Water under the door after each wash."),
                ],
                Click("Submit New Entry", "[name=submit_button]"),
            ],
            DETOURS[:1],
            pointer=True,
        ),
        Task(
            "roundup_search",
            "List the issues about the boiler.",
            "/desk/",
            [
                Click("Search", "a[href='issue?@template=search']"),
                [Field("Title", "form[name=itemSynopsis] [name=title]", "Boiler", "Order")],
                Scroll(20, 90),
                Click("Search", "form[name=itemSynopsis] input[value=Search]"),
            ],
            DETOURS,
            banner="body",
            cards="main",
            cookies=True,
        ),
    )

    def install(self) -> None:
        # With mail_debug, mail goes to a file.
        options = (
            f"tracker_web={self.url}/desk/,mail_domain=example.test,mail_host={HOST},mail_debug=mail.log"
        )
        self.call("roundup-admin", "-i", "desk", "install", "classic", "sqlite", options)
        self.call("roundup-admin", "-i", "desk", "initialise", "demo")

    def live_a_day(self, night: int, dice: Random) -> None:
        titles = [f"{dice.choice(THINGS)} {dice.choice(TROUBLES)}" for _ in range(dice.randint(0, 2))]
        script = "".join(
            f'create issue title="{title}" priority={dice.randint(2, 5)}\n'
            for title in (titles if night else FIRST)
        )
        self.call(*on(night), "roundup-admin", "-i", "desk", script=f"{script}commit\n")

    def command(self, night: int) -> list[str]:
        options = ["-n", HOST, "-p", str(self.port), "-t", "thread"]
        if os.geteuid() == 0:
            # It does not serve as root. `nobody` must then be able to read the venv and its Python.
            self.call("chown", "-R", "nobody", ".")
            options += ["-u", "nobody"]
        return [*on(night), "roundup-server", *options, "desk=desk"]
