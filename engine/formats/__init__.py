"""Reading and writing model files, evidence, orders and results.

Read `files` first: it picks the reader by the extension, and applies the evidence. The readers are
`uai`, `bif`, `ergo`, `xml_networks`, `hugin` and `cnf`. They get words from `tokens`, and numbers
from `tables` and `entries`, or for a large UAI file from `bulk`. `recognition` names the format of
a file that they refuse, and `libraries` converts the objects of pgmpy, pyAgrum and pyGMs.
`competition` has orders and results, and `disk` handles bytes, gzip and atomic writes.
"""
