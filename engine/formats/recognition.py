"""Telling what a refused file really is, by its first words or else by its extension."""

import re
from typing import NamedTuple


class _Format(NamedTuple):
    """`sign` is searched for in the text's start. `advice` is empty if the format is read."""

    name: str
    extensions: tuple[str, ...]
    sign: str = ""
    advice: str = ""


_CONVERT = "That format is not read"
_EXPORT = f"{_CONVERT}. Export the network as BIF, XMLBIF, Hugin .net or GeNIe .xdsl"
_OBJECT = f"{_CONVERT}. Load the model in Python, and pass the object"
_COMMENTS = r"\A(\s|[#%].*|//.*|/\*(?s:.*?)\*/)*+"

_FORMATS = (
    _Format("a UAI model", (".uai", ".lg"), _COMMENTS + r"(?i:MARKOV|BAYES)\s+[\d#/]"),
    _Format("an XMLBIF network", (".xml", ".xmlbif", ".bifxml", ".xdsl"), r"<BIF[\s>]"),
    _Format("a GeNIe network", (".xdsl", ".xml", ".xmlbif", ".bifxml"), r"<smile\s"),
    _Format("a BIF network", (".bif",), _COMMENTS + r"(network|variable)\s[^=;{]*\{"),
    _Format("a GeNIe DSL network", (".dsl",), r"\bHEADER\s*=\s*\{", _EXPORT),
    _Format("a Hugin network", (".net",), _COMMENTS + r"(net\s*|(node|class)\s+\w+\s*)\{"),
    _Format("a DIMACS CNF formula", (".cnf", ".dimacs"), r"^ *p\s+cnf\s"),
    _Format("a weighted MaxSAT formula (WCNF)", (".wcnf",), r"^ *p\s+wcnf\s", _CONVERT),
    _Format("a DIMACS graph", (".col",), r"^p\s+(edge|col)\s", f"{_CONVERT}. Use from_networkx"),
    _Format("a Netica network", (".dne", ".dnet", ".neta"), r"~->\[DNET|^bnet\s", _EXPORT),
    _Format("a Microsoft XBN network", (".xbn",), r"<ANALYSISNOTEBOOK", _EXPORT),
    _Format("a Microsoft DSC network", (".dsc",), r"^belief network\s", _EXPORT),
    _Format("an OpenMarkov network", (".pgmx",), r"<ProbModelXML", _EXPORT),
    _Format("a Hugin knowledge base", (".hkb", ".oobn"), "", _EXPORT),
    _Format("a BayesiaLab network", (".xbl",), "", _EXPORT),
    _Format("a file of R", (".rds", ".rda", ".rdata"), "", f"{_CONVERT}. Use bnlearn's write.bif"),
    _Format("a libDAI factor graph", (".fg",), "", _CONVERT),
    _Format("a toulbar2 weighted CSP", (".wcsp",), "", _CONVERT),
    _Format("a toulbar2 cost function network", (".cfn",), r"\A\s*\{\s*\"?problem\b", _CONVERT),
    _Format("a Markov logic network", (".mln",), "", f"{_CONVERT}. Ground it as a UAI model"),
    _Format("an OpenGM or other HDF5 file", (".h5", ".hdf5"), r"\A.HDF\r\n", _CONVERT),
    _Format("a pyAgrum file", (".o3prm", ".jgum", ".bgum"), "", _OBJECT),
    _Format("a Python pickle", (".pkl", ".pickle"), "", _OBJECT),
    _Format("an evidence file", (".evid",), "", "Give it as the evidence of its model"),
    _Format("a query file", (".query",), "", "It goes with a model, and is none itself"),
    _Format("a run file", (".run",), r'\A\{"format":"bucketscope-run"', "Open it as a run"),
    _Format("an archive", (".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z"), r"\APK\x03", "Unpack it"),
    _Format("a web page", (".html",), r"(?i:<!DOCTYPE html|<html)", "Download the raw file"),
    _Format("a Git LFS pointer", (), r"\Aversion https://git-lfs", "Fetch it with git lfs pull"),
    _Format("a table of data", (".csv", ".tsv", ".xlsx"), "", "A model must be fitted to it first"),
)
_SEARCHED = 20_000


def other_format(source: str, extension: str, text: str, read_as: str) -> str | None:
    """A refusal that names the file's format, unless it seems to be in the one it was read as.

    `read_as` is the extension of the reader that refused it.
    """
    start = text[:_SEARCHED]
    by_sign = (each for each in _FORMATS if each.sign and re.search(each.sign, start, re.MULTILINE))
    by_name = (each for each in _FORMATS if extension in each.extensions)
    if (found := next(by_sign, None) or next(by_name, None)) is None or read_as in found.extensions:
        return None
    advice = found.advice or f"To be read as one, its name must end in {found.extensions[0]}"
    return f"{source} looks like {found.name}. {advice}."
