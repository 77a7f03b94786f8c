"""Bayesian networks in XML: XMLBIF, and GeNIe's XDSL. pgmpy reads both, and is an extra.

Its readers skip the nodes that they do not know, and trip over spaces. So they get a tidied tree.
"""

import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from engine.errors import InputError
from engine.formats.entries import read_entries
from engine.formats.families import Family, network_of
from engine.model.limits import check_count
from engine.model.model import Model

_INFLUENCE = "An influence diagram is not read"


def parse_xml(text: str, source: str = "The model") -> tuple[Model, list[str]]:
    """The model in `text`, and notes for the user. The root element gives the format."""
    root = _tidied(text, source)
    if root.tag not in ("BIF", "smile"):
        raise InputError(
            f"{source} is XML with the root <{root.tag[:30]}>. Of XML formats, only XMLBIF (<BIF>) "
            "and GeNIe's XDSL (<smile>) are read."
        )
    name, reader, prepare = {
        "BIF": ("XMLBIF", "XMLBIFReader", _prepare_xmlbif),
        "smile": ("GeNIe", "XDSLReader", _prepare_xdsl),
    }[root.tag]
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            from pgmpy import readwrite
    except ImportError:
        raise InputError(
            f"{source}: {name} files need pgmpy: pip install 'bucketscope[xml]'."
        ) from None
    try:
        prepare(root)
        read = getattr(readwrite, reader)(string=ElementTree.tostring(root, encoding="unicode"))
        families = {name: _family(read, name) for name in read.variable_CPD}
    except InputError as error:
        raise type(error)(f"{source}: {error}") from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{source} is no whole {name} network: {error!r:.200}.") from None
    return network_of(read.variable_states, families, source)


def _tidied(text: str, source: str) -> Element:
    """The tree, with no namespaces and with single spaces between words."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{source} is not well-formed XML: {error}.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.text = " ".join((element.text or "").split())
    return root


def _prepare_xmlbif(root: Element) -> None:
    if len(networks := root.findall("NETWORK")) != 1:
        raise InputError(f"it holds {len(networks)} networks, and must hold one.")
    if networks[0].find("NAME") is None:
        ElementTree.SubElement(networks[0], "NAME")
    states = {}
    for variable in (variables := root.findall("NETWORK/VARIABLE")):
        name, kind = variable.findtext("NAME"), variable.get("TYPE", "nature")
        if kind.lower() in ("decision", "utility"):
            raise InputError(f"{name} is a {kind} node. {_INFLUENCE}.")
        states[name] = len(variable.findall("OUTCOME"))
    _check_once((variable.findtext("NAME") for variable in variables), "is declared")
    for old in root.findall("NETWORK/PROBABILITY"):
        old.tag = "DEFINITION"
    definitions = root.findall("NETWORK/DEFINITION")
    _check_once((d.findtext("FOR") for d in definitions for _ in d.iter("TABLE")), "has a table")
    for definition in definitions:
        if (name := definition.findtext("FOR")) not in states:
            raise InputError(f"there is a table for {name!r:.60}, which is not declared.")
        _check_rows(name, definition.findtext("TABLE", ""), states[name])


def _prepare_xdsl(root: Element) -> None:
    nodes = root.findall("nodes/*")
    _check_once((node.get("id") for node in nodes), "is declared")
    if root.find("dynamic/*") is not None or any(node.get("dynamic") for node in nodes):
        raise InputError("it is a dynamic network. Unroll it in GeNIe first.")
    by_agrum = any("agrum" in each.get("app", "").lower() for each in root.iter("genie"))
    for node in nodes:
        name, states = node.get("id"), [state.get("id") for state in node.findall("state")]
        if node.tag == "deterministic":
            _tabulate(node, states)
        elif node.tag != "cpt":
            advice = "Change its type to a general chance node in GeNIe"
            advice = _INFLUENCE if node.tag in ("decision", "utility", "mau") else advice
            raise InputError(f"{name} is a node of the type {node.tag[:30]}. {advice}.")
        if (parents := node.find("parents")) is not None and not parents.text:
            node.remove(parents)
        if by_agrum and " " in node.findtext("parents", ""):
            raise InputError(
                "pyAgrum wrote this file. Unlike GeNIe, it lets the first parent change fastest, "
                "which gives other probabilities. Save the network as .bif, .bifxml or .net."
            )
        _check_rows(name, node.findtext("probabilities", ""), len(states))


def _tabulate(node: Element, states: list[str | None]) -> None:
    """Turn a deterministic node, which lists a state for each row, into a table of 0 and 1."""
    name, results = node.get("id"), node.findtext("resultingstates", "").split()
    check_count(len(results) * len(states), "table entries", f"the table of {name}")
    if unknown := set(results) - set(states):
        raise InputError(f"{name} has no state {min(unknown)[:60]!r}.")
    entries = ("1" if state == result else "0" for result in results for state in states)
    node.tag, ElementTree.SubElement(node, "probabilities").text = "cpt", " ".join(entries)


def _check_once(names: Iterable[str | None], what: str) -> None:
    for name, count in Counter(names).items():
        if not name:
            raise InputError("a variable or a table has no name.")
        if count > 1:
            raise InputError(f"{name} {what} more than once.")


def _check_rows(name: str | None, table: str, states: int) -> None:
    """pgmpy's own refusals of a table do not say whose it is."""
    if not states:
        raise InputError(f"{name} has no states.")
    count = read_entries(None, table.split(), f"the table of {name}").size
    if not count or count % states:
        raise InputError(f"the table of {name} has {count:,} entries, for rows of {states:,}.")


def _family(read: Any, name: str) -> Family:
    """pgmpy's table has a row for each state of the child."""
    with np.errstate(divide="ignore"):
        return Family(read.variable_parents[name], np.log(read.variable_CPD[name]).T)
