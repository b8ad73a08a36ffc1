"""AgentLab and BrowserGym: `screenshot_step_N.png` and `summary_info.json`. The pickles are never opened."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pipeline.importers.model import Damage, Event, Folder, LeftOut, Outcome, Result
from pipeline.importers.reading import DAMAGE, damage, gaps, read_json, screen_of

TITLE = "AgentLab"

_SUMMARY, _ARGUMENTS = "summary_info.json", "exp_args.pkl"
_SCREENSHOT = r"screenshot_step_\d+\.(png|jpg)"


def find(folders: list[Folder], forced: bool) -> Iterator[Result | LeftOut]:
    sure = forced or any(folder.files.keys() & {_SUMMARY, _ARGUMENTS} for folder in folders)
    for folder in folders:
        if sure and folder.holds(_SCREENSHOT, _SUMMARY, _ARGUMENTS):
            screenshots = folder.take(_SCREENSHOT)
            marked = len(folder.take(r"screenshot_som_step_\d+\.(png|jpg)"))
            yield LeftOut("images that are no step", len(folder.take_images()))
            pickles = len(folder.named(r".*\.pkl(\.gz)?"))
            if folder.path.rpartition("/")[2].startswith("_"):
                yield LeftOut("experiments that were run again")
            else:
                yield Result(folder.path, partial(_read, folder.files.get(_SUMMARY), screenshots))
                yield LeftOut("copies of screenshots with marks drawn on them", marked)
                yield LeftOut("pickles, which hold the task and the actions but could run any code", pickles)


def _read(file: Path | None, screenshots: list[Path]) -> Iterator[Event]:
    yield from map(screen_of, screenshots)
    yield from gaps(screenshots, 0)
    try:
        if file is None:
            raise OSError("it is not there, as when the experiment was not finished")
        summary = read_json(file)
        yield Outcome(success=not summary.get("err_msg") and summary["cum_reward"] > 0)
        if len(screenshots) < summary.get("n_steps", 0):
            yield Damage(f"There are {len(screenshots)} screenshots for {summary['n_steps']} steps")
    except DAMAGE as error:
        yield damage(_SUMMARY, error)
