"""A scripted agent that never does a task the same way twice."""

from random import Random
from urllib.parse import urldefrag

from playwright.sync_api import Locator, Page

from benchmarks.nights.camera import Camera
from benchmarks.nights.faults import Fault
from benchmarks.nights.tasks import Click, Field, Scroll, Task

# The chance of each habit, each time that it is possible.
DETOUR = 0.3
LOADING = 0.15
REPEAT = 0.08
TYPO = 0.25
COOKIES = 0.4
# How often a stuck agent goes round.
CIRCLES = (3, 4)


class Agent:
    def __init__(self, page: Page, camera: Camera, task: Task, fault: Fault | None, dice: Random) -> None:
        self._page, self._camera, self._task, self._dice = page, camera, task, dice
        self._fault = fault or Fault("none")

    def work(self, site: str) -> str | None:
        """Returns the answer, if the task asks for one and the agent got that far."""
        task, dice = self._task, self._dice
        stop = {"gave_up": dice.choice(task.clicks[-2:]), "stuck": task.clicks[0]}.get(self._fault.kind)
        self._page.goto(site + task.start)
        if task.cookies and dice.random() < COOKIES:
            self._camera.shoot("goto", {"url": site + task.start}, "dialog")
            self._camera.shoot("click", {"target": "Allow cookies"})
        else:
            self._arrive("goto", {"url": site + task.start})
        # Going back would lose what was typed, so detours come before any typing or dialog.
        untouched = True
        for index, step in enumerate(task.steps):
            if index == stop:
                for _ in range(dice.choice(CIRCLES) if self._fault.kind == "stuck" else 0):
                    self._detour(task.detours[0])
                return None
            if untouched and dice.random() < DETOUR:
                self._detour(dice.choice(task.detours))
            self._camera.finished = index >= task.clicks[-1]
            match step:
                case Click():
                    address = urldefrag(self._page.url).url
                    self._click(step)
                    untouched = untouched and urldefrag(self._page.url).url != address
                case Scroll():
                    self._scroll(dice.randint(step.least, step.most))
                    untouched = False
                case _:
                    for field in dice.sample(step, len(step)):
                        self._fill(field)
                    untouched = False
        return task.answer and self._page.locator(task.answer).inner_text()

    def _arrive(self, action: str, arguments: dict) -> None:
        slow = self._dice.random() < LOADING
        self._camera.shoot(action, arguments, "loading" if slow else None)
        if slow or self._dice.random() < REPEAT:
            self._camera.shoot("wait", {})

    def _detour(self, link: Click) -> None:
        self._click(link)
        self._page.go_back()
        self._camera.shoot("back", {})

    def _click(self, click: Click) -> None:
        page = self._page
        found = page.locator(click.selector) if click.selector else page.get_by_text(click.target, exact=True)
        self._reach(found).click()
        if click.until:
            page.locator(click.until).first.wait_for()
        self._arrive("click", {"target": click.target})

    def _scroll(self, distance: int) -> None:
        self._page.mouse.wheel(0, distance)
        self._camera.shoot("scroll", {"dy": distance})

    def _fill(self, field: Field) -> None:
        box = self._reach(self._page.locator(field.selector))
        if field.menu:
            box.select_option(label=field.text)
            self._camera.shoot("select", {"target": field.target, "text": field.text})
            return
        text = field.wrong if field.wrong and field.wrong == self._fault.expect else field.text
        slip = self._dice.randrange(len(text))
        for attempt in [text[:slip] + text[slip + 1 :]] * (self._dice.random() < TYPO) + [text]:
            box.fill(attempt)
            self._camera.shoot("type", {"target": field.target, "text": attempt})
        if field.enter:
            box.press("Enter")
            self._arrive("press", {"key": "Enter"})

    def _reach(self, found: Locator) -> Locator:
        element = found.filter(visible=True).first
        box = element.bounding_box()
        across = self._dice.uniform(0.2, 0.8)
        self._camera.pointer = (round(box["x"] + across * box["width"]), round(box["y"] + box["height"] / 2))
        return element
