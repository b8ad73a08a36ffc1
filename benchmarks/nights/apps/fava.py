"""Fava 1.30, the web front of a ledger (MIT): dark, one page with a fixed header and sidebar, and charts.

Needs on PATH the commands of a venv with `pip install fava==1.30.16`.
"""

from datetime import date, timedelta
from random import Random

from benchmarks.nights.app import HOST, App
from benchmarks.nights.tasks import Click, Field, Scroll, Task

SPENDING = {
    "Expenses:Food:Flour": ("Millbrook", "Rye and wheat"),
    "Expenses:Food:Dairy": ("Hill Farm", "Butter and milk"),
    "Expenses:Shop:Power": ("Grid Co", "Ovens"),
    "Expenses:Shop:Packaging": ("Paperworks", "Bags and boxes"),
    "Expenses:Van:Fuel": ("Ring Road Garage", "Deliveries"),
}
ACCOUNTS = ("Assets:Bank", "Assets:Till", "Income:Sales", "Liabilities:Card", "Expenses:Repairs", *SPENDING)
# Days of trade that are in the books before the first night.
PAST = 100
DETOURS = [
    Click("Trial Balance", until="h1 >> text=Trial Balance"),
    Click("Statistics", until="h1 >> text=Statistics"),
]


class Site(App):
    content = "article"
    dark = True
    tasks = (
        Task(
            "fava_expense",
            "Book the repair of the mixer.",
            "/bakery/journal/",
            [
                Click("+", "aside a[href='#add-transaction']", until="[placeholder=Payee]"),
                [
                    Field("Payee", "[placeholder=Payee]", "Cog and Belt"),
                    Field("Narration", "[placeholder=Narration]", "Mixer repair", "Mixer rental"),
                ],
                [Field("Account", "dialog [placeholder=Account] >> nth=0", "Expenses:Repairs")],
                [Field("Amount", "[placeholder=Amount] >> nth=0", "85.00 EUR")],
                [Field("Account", "dialog [placeholder=Account] >> nth=1", "Liabilities:Card")],
                [Field("Amount", "[placeholder=Amount] >> nth=1", "-85.00 EUR")],
                Click("Save", until="text=Stored"),
            ],
            DETOURS,
            pointer=True,
        ),
        Task(
            "fava_spending",
            "Show what was paid to Millbrook from the bank.",
            "/bakery/income_statement/",
            [
                Click("Balance Sheet", until="a[href*='Assets:Bank']"),
                Click("Bank", "ol a[href*='Assets:Bank']", until=".journal"),
                [Field("Filter", "[placeholder^='Filter by']", "Millbrook", "Paperworks", enter=True)],
                Click("Postings"),
                Scroll(150, 320),
            ],
            DETOURS,
            cookies=True,
        ),
    )

    def install(self) -> None:
        first = date.today() - timedelta(PAST)
        lines = ['option "title" "Bakery"', 'option "operating_currency" "EUR"']
        lines += [f'{first} custom "fava-option" "auto-reload" "true"']
        lines += [f"{first} open {account}" for account in ACCOUNTS]
        (self.home / "bakery.beancount").write_text("\n".join(lines) + "\n")
        for day in range(-PAST, 0, 4):
            self.live_a_day(day, Random(day))

    def live_a_day(self, night: int, dice: Random) -> None:
        entries = [("Counter", "Takings", dice.choice(ACCOUNTS[:2]), "Income:Sales", dice.uniform(200, 500))]
        flour, *others = SPENDING
        # Flour comes daily. A list that stood still in every baseline could not grow harmlessly later.
        for account in [flour, *dice.sample(others, dice.randint(0, 2))]:
            entries.append((*SPENDING[account], account, "Assets:Bank", dice.uniform(20, 140)))
        day = date.today() + timedelta(night)
        with (self.home / "bakery.beancount").open("a") as books:
            for payee, what, debit, credit, amount in entries:
                books.write(f'\n{day} * "{payee}" "{what}"\n  {debit}  {amount:.2f} EUR\n  {credit}\n')

    def command(self, night: int) -> list[str]:
        # The date of a new entry comes from the browser, so the server keeps the real clock.
        return ["fava", "--host", HOST, "--port", str(self.port), "bakery.beancount"]
