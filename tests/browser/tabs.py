"""A browser tab on the app, with the things that a visitor does in it."""

import re
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Locator, Page, Request, expect

from engine.bounds.interval import bound_text
from engine.bounds.side import Side
from engine.run.settings import SETTINGS
from explorer.render.formatting import number

# A plot that is being replaced is briefly in the document twice. The later one is the new one.
LATEST = "[...Bokeh.documents[0].all_models].findLast(model => model.name === {})"
_MODEL = "Bokeh.documents[0].get_model_by_name(name)"
# The Lab has a field "Seed" of its own.
_FOLDED = {each.label for each in SETTINGS.values()} - {"Strategy", "i-bound", "Task", "Seed"}


class Tab:
    """`problems` gathers console errors, and requests to any other host."""

    def __init__(self, page: Page, url: str) -> None:
        self.page = page
        self.problems: list[str] = []
        self._elsewhere = re.compile(rf"https?://(?!{re.escape(urlsplit(url).netloc)}/)")
        page.on("console", lambda line: line.type == "error" and self.problems.append(line.text))
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("request", self._note)
        page.goto(url)

    def _note(self, request: Request) -> None:
        if self._elsewhere.match(request.url):
            self.problems.append(f"A request to {request.url}")

    def find(self, selector: str) -> Locator:
        return self.page.locator(selector)

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label: str) -> Locator:
        return self.page.get_by_role("textbox", name=label, exact=True)

    def fill(self, values: dict[str, object]) -> None:
        for label, value in values.items():
            self._unfold(label)
            self.field(label).fill(str(value))
            self.field(label).press("Tab")

    def _unfold(self, label: str) -> None:
        """Open the drawer's fold, if the setting of that label lies in it."""
        if label in _FOLDED:
            fold = self.page.get_by_role("button", name=re.compile("(More|Fewer) settings"))
            if "more settings" in fold.inner_text().lower():
                fold.click()
                expect(fold).to_contain_text("Fewer")

    def upload(self, path: Path, kind: str = "model") -> None:
        self.button("Upload").click()
        self.find(f".{kind}-file input[type=file]").set_input_files(path)

    def choose(self, menu: str, option: str) -> None:
        self._unfold(menu)
        self.page.get_by_role("combobox", name=menu).click()
        options = self.find("li[role=menuitem]")
        options.get_by_text(option, exact=True).click()
        expect(options).to_have_count(0)

    def act(self, action: str, value: object = "") -> None:
        """Click one of the debugger's tabs or buttons."""
        self.find(f"[data-do={action}][data-value='{value}']").first.click()

    def shows(self, selector: str, values: Iterable[float], decimals: int = 3) -> None:
        """Wait until the elements hold these numbers, as the page prints them."""
        expect(self.find(selector)).to_have_text([number(value, decimals) for value in values])

    def shows_bounds(self, selector: str, side: Side, values: Iterable[float]) -> None:
        expect(self.find(selector)).to_have_text([bound_text(value, side) for value in values])

    def shows_interval(self, lower: float, upper: float) -> None:
        wanted = [bound_text(lower, Side.LOWER), bound_text(upper, Side.UPPER)]
        expect(self.find(".readout .interval b")).to_have_text(wanted)

    def finished(self, title: str) -> None:
        """Wait until the run whose description holds `title` and its exact value are computed."""
        expect(self.find(".readout .about")).to_contain_text(title)
        expect(self.find(".work")).to_be_hidden()
        expect(self.find(".readout .exact")).not_to_contain_text("computing")

    def at(self, index: int) -> None:
        """Wait until the page shows step `index`."""
        expect(self.find(".position")).to_contain_text(f"step {index} of")

    def seek(self, index: int) -> None:
        self.page.get_by_label("Timeline").fill(str(index))
        self.at(index)

    def position(self) -> tuple[int, ...]:
        """The step on show, and the last one."""
        return tuple(map(int, re.findall(r"\d+", self.find(".position").inner_text())))

    def numbers(self, selector: str) -> list[float]:
        texts = self.find(selector).all_inner_texts()
        return [float(text.replace("−", "-").replace("∞", "inf")) for text in texts]

    def plotted(self, source: str, column: str) -> list[Any]:
        """A column of the named Bokeh data source, as the browser has it."""
        script = f"([name, column]) => Array.from({_MODEL}.data[column])"
        return self.page.evaluate(script, [source, column])

    def drawn(self, picture: str) -> dict[str, float]:
        """Wait until the named plot is laid out and painted, and give its box."""
        script = f"""name => {{
            const model = {_MODEL}, view = model && Bokeh.index.find_one(model)
            return view?.el.isConnected && view.is_idle && view.el.getBoundingClientRect().toJSON()
        }}"""
        return self.page.wait_for_function(script, arg=picture).json_value()

    def click_on(self, picture: str, column: str, value: int) -> None:
        """Click where a picture shows a "variable" or a "region"."""
        self.click_between(picture, [value], column)

    def click_between(self, picture: str, values: Iterable[int], column: str = "variable") -> None:
        """Click in the middle of them, which for two variables is on their edge."""
        spots = f"{picture} spots"
        rows = [self.plotted(spots, column).index(value) for value in values]
        script = f"name => Bokeh.index.get_one({_MODEL}).el.getBoundingClientRect().toJSON()"
        corner = self.page.evaluate(script, picture)
        x, y = (corner[a] + fmean(self.plotted(spots, a)[row] for row in rows) for a in "xy")
        self.page.mouse.click(x, y)
