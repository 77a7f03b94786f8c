"""Settings are described and parsed once, for the command line, forms, links and lessons."""

import argparse
from dataclasses import replace
from functools import partial

import pytest

from engine import GridSpec, InputError, Settings
from engine.run.choices import ZEROS
from engine.run.settings import SETTINGS, Setting
from explorer.cli import options, solve, study
from explorer.pages.forms.settings import SettingsForm
from explorer.pages.lessons.checks import read_record
from explorer.session.examples import EXAMPLES
from explorer.session.link import read_link
from explorer.session.request import LECTURE, Request
from explorer.session.sources import from_grid
from explorer.settings_text import choice_texts, parse_field

SOURCE = partial(from_grid, GridSpec())


def solve_parser():
    solve.add_arguments(parser := argparse.ArgumentParser())
    return parser


def by_option(name, text):
    arguments = solve_parser().parse_args(["m.uai", f"--{name.replace('_', '-')}={text}"])
    return replace(LECTURE, **options.given_settings(arguments))


def by_set(name, text):
    return replace(LECTURE, **study.parse_fields(Settings, [f"{name}={text}"], "strategy"))


def by_link(name, text):
    link = read_link({"grid": "3x3", name: text}, EXAMPLES)
    if link.problems:
        raise InputError(*link.problems)
    return link.request.settings


def by_lesson(name, text):
    return read_record(LECTURE, {name: text})


def by_form(name, text):
    form = SettingsForm()
    form.fill(Request(SOURCE))
    form._controls[name].value = text
    return form.request(SOURCE).settings


READERS = pytest.mark.parametrize("read", [by_option, by_set, by_link, by_lesson, by_form])


@READERS
def test_the_same_text_means_the_same_everywhere(read):
    for name, text, value in [
        ("ibound", "3", 3),
        ("ibound", "none", None),
        ("ibound", "null", None),
        ("time", ".5", 0.5),
        ("memory", "2MB", 2_000_000),
        ("memory", "2000000", 2_000_000),
        ("most_entries", "1e3", 1000),
        ("seed", str(2**60 + 1), 2**60 + 1),
        ("reach", "near", "near"),
    ]:
        assert read(name, text) == replace(LECTURE, **{name: value})


@READERS
def test_the_same_text_is_refused_everywhere(read):
    for name, text, message in [
        ("ibound", "2.5", "needs a whole number, not '2.5'"),
        ("ibound", "0", "at least 1"),
        ("seed", "none", "needs a whole number"),
        ("seed", "9" * 5000, "needs a whole number"),
        ("time", "nan", "above 0"),
        ("memory", "lots", "a size like 500MB"),
    ]:
        with pytest.raises(InputError, match=message):
            read(name, text)


def test_lists_come_as_json_or_as_they_are():
    assert parse_field(Settings, "order", "[2,0,1]") == (2, 0, 1)
    assert read_record(LECTURE, {"order": ["b", "a"]}).order == ("b", "a")
    assert read_record(LECTURE, {"side": "lower", "clamp": [[5, 1]]}).clamp == ((5, 1),)
    for name, value in [("clamp", "[1,"), ("clamp", 5), ("ibound", True), ("colour", "red")]:
        with pytest.raises(InputError, match=name):
            parse_field(Settings, name, value)


def test_the_form_gives_back_the_settings_that_it_shows():
    odd = replace(LECTURE, ibound=None, memory=1_234_567, time=1 / 3, batch=1, most_entries=70)
    form = SettingsForm()
    for settings in (odd, Settings(reach="near", memory="2GB"), LECTURE):
        form.fill(Request(SOURCE, settings))
        assert form.request(SOURCE).settings == settings


def test_a_new_setting_and_a_new_choice_need_no_further_edit(monkeypatch):
    monkeypatch.setitem(SETTINGS, "damping", Setting("Damping", "Slows a round by 5%.", "SHARE"))
    monkeypatch.setattr(Settings, "damping", 0.5, raising=False)
    monkeypatch.setitem(ZEROS, "smooth", "Raise each zero a little.")
    shown = " ".join(solve_parser().format_help().split())
    assert "--damping SHARE Slows a round by 5%. Default: 0.5." in shown
    assert "plain, smooth" in shown
    form = SettingsForm()
    form._controls["zeros"].value = "smooth"
    assert form._controls["damping"] not in form.layout.select()
    form.more.toggle()
    assert form._controls["damping"] in form.layout.select()
    hints = " ".join(hint.object for hint in form._hints.values())
    assert "Slows a round by 5%." in hints
    assert "Raise each zero a little." in hints


@pytest.mark.parametrize("name", ["strategy", "order", "tightener", "shifts", "start"])
def test_every_choice_has_a_whole_sentence(name):
    assert all(text.endswith(".") for text in choice_texts(name).values())
