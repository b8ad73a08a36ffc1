"""The live shop of sample_data, which needs nothing installed."""

import json
import shutil
import sys
from pathlib import Path
from random import Random

from benchmarks.nights.app import HOST, App
from benchmarks.nights.tasks import Click, Field, Task

PAGE = Path(__file__).parents[3] / "sample_data/live_shop.html"
OFFERS = (
    ("Free filter papers with every bag of beans", "#f3e2b8"),
    ("Brewing class this Saturday: four seats left", "#d5e8dc"),
    ("New harvest from Huila has landed", "#f1d9cc"),
    ("Give a subscription, and we add a mug", "#dcdff2"),
    ("Bring back a bag, and take a coffee on us", "#d3e6ee"),
    ("Taste three roasts at the market stall", "#ecdcea"),
    ("Gift cards now arrive by post", "#e4e8c8"),
)
ROASTS = ("Sidama", "Nyeri", "Antigua", "Tarrazu", "Cerrado", "Gayo", "Kayanza", "Boquete", "Cajamarca")
DETOURS = [Click("Our story"), Click("Help")]


class Site(App):
    content = "main"
    size = (900, 520)
    tasks = (
        Task(
            "checkout/buy_kettle",
            "Buy the pour-over kettle, and say what it came to.",
            "/",
            [
                Click("Pour-over kettle"),
                Click("Buy now"),
                [
                    Field("Name", "[name=name]", "Robin Example"),
                    Field("Street", "[name=street]", "12 Mill Lane", "72 Mill Lane"),
                ],
                Click("Place order"),
            ],
            DETOURS,
            answer=".narrow .price",
        ),
        Task(
            "catalog/grinder_price",
            "Find the price of the hand grinder.",
            "/",
            [Click("Hand grinder")],
            DETOURS,
            answer=".price",
            cookies=True,
        ),
        Task(
            "orders/track_parcel",
            "Find out where the latest order is.",
            "/?page=orders",
            [Click("Track parcel")],
            DETOURS,
            answer="#status",
            pointer=True,
        ),
    )

    def install(self) -> None:
        shutil.copy(PAGE, self.home / "index.html")
        self.prices = {"beans": 18, "grinder": 64, "kettle": 42}
        # Each order's number and its night, newest first.
        self._orders = [(10417, -9), (10288, -23)]

    def live_a_day(self, night: int, dice: Random) -> None:
        self._orders.insert(0, (self._orders[0][0] + dice.randint(20, 90), night - 1))
        tonight = {
            "prices": self.prices,
            "offer": OFFERS[night % len(OFFERS)],
            "roasts": [(name, dice.randint(2, 20)) for name in dice.sample(ROASTS, 3)],
            "stock": dice.randint(5, 60),
            "number": self._orders[0][0] + dice.randint(1, 19),
            "orders": [(number, night - placed) for number, placed in self._orders],
            "scanned": dice.randint(2, 55),
        }
        (self.home / "tonight.js").write_text(f"const tonight = {json.dumps(tonight)};")

    def command(self, night: int) -> list[str]:
        # The page reads the browser's clock, so the server keeps the real one.
        return [sys.executable, "-m", "http.server", "--bind", HOST, str(self.port)]
