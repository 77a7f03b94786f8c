"""The Help button with its glossary, and the terms that lead to it."""

from difflib import get_close_matches

import param
from panel.custom import JSComponent

from engine.errors import InputError
from explorer.render.html import Html, join, tag
from explorer.widgets.styles import stylesheets

TERMS = {
    "absorbed": "A region is absorbed when a move makes a larger one in its bucket that holds all "
    "its variables. Its table passes to that one.",
    "advantage": "In the Lab, how much tighter one method's bound is than another's on the same "
    "model, in nats. Above 0 it is the better one.",
    "blackboard": "The view that writes a small bucket out: its tables, their product, and the "
    "sum that is its message.",
    "clamped": "Held in one state for the lower bound, which sums fewer terms and stays valid.",
    "fill-in edge": "An edge that elimination adds. A variable's message ties all its neighbours "
    "together, so they become neighbours of each other.",
    "Hölder's inequality": "The sum of a product is at most the product of power sums whose "
    "positive weights add up to 1. With just one positive weight, it is at least that product.",
    "Ising model": "Variables with two states, −1 and +1, with a field on each and a coupling on "
    "each edge.",
    "lookahead": "The strategy that tries every candidate, measures its gain, and takes the best. "
    "It is slow, and shows what a score could have found.",
    "marginal": "The probability of each state of some variables, with all others summed out.",
    "MAP": "The task of finding the assignment with the largest weight. It takes a max wherever "
    "ln Z takes a sum.",
    "MAP value": "The natural log of the largest weight of any assignment. The value of the best "
    "one found so far is its lower bound.",
    "marginal MAP": "The task of finding the best states of the query's variables, with all others "
    "summed out first. The natural log of that largest sum is the MMAP value.",
    "decoding": "Reading an assignment off the messages: from the last bucket to the first, each "
    "variable takes its best state, given those already chosen.",
    "query": "The variables that marginal MAP maximises, or whose marginals matter most.",
    "task": "What is asked of the model: ln Z, marginals, MAP or marginal MAP.",
    "min-fill": "The elimination order that always takes next the variable whose elimination adds "
    "the fewest fill-in edges.",
    "Potts model": "As an Ising model, but with any number of states. An edge only asks whether "
    "its two states are equal.",
    "power sum": "(Σ f^(1/w))^w, for a weight w. It lies between a sum and a maximum.",
    "relaxed": "Split as far as the factors allow, with a mini-bucket for each factor that lies in "
    "no other. A run starts fully relaxed, and its moves undo that.",
    "variable elimination": "Sums the variables out one at a time, with no bucket split. It gives "
    "ln Z exactly, at a cost that grows exponentially with the width. Also: bucket elimination.",
    "as in the thesis": "A choice of start. The lower bound begins with no shifts, and scores come "
    "from its beliefs. It often sticks in a poor optimum, so it is not the default.",
    "assignment": "One state for every variable. Z adds up the weights of all assignments.",
    "mean field": "A guaranteed lower bound that takes large blocks of variables as independent. "
    "It is tight where the factors between the blocks are weak.",
    "beam search": "Assigns the variables one by one, and keeps only the states that the heuristic "
    "rates highest. Its width is how many. What it keeps is a lower bound; adding the rating of "
    "what it prunes gives an upper one.",
    "belief": "A region's own estimate of the joint distribution of its variables. It is the true "
    "marginal only when no bucket is split.",
    "belief at weight 1": "A region's belief with its variables interacting as in its table, not "
    "sharpened by its small weight. By default, MI is estimated from the upper bound's.",
    "bucket": "All tables and messages whose first variable in the elimination order is the "
    "bucket's own. Summing that variable out of their product eliminates it.",
    "candidate": "A move that the strategy has scored. The best one that fits is chosen.",
    "coupling": "How strongly an edge ties its two variables. An attractive one rewards equal "
    "states, and a repulsive one different states.",
    "dropped state": "A joint state that the lower bound leaves out of its sum, so that a zero "
    "does no harm. Leaving out terms can only lower Z, so the bound stays valid.",
    "elimination order": "The sequence in which the variables are summed out. It sets the width.",
    "estimate": "A value for ln Z with no guarantee. That of auto is the log of an unbiased "
    "estimate of Z, from beams that are pruned at random. Pass SD is their standard deviation.",
    "evidence": "Variables that are fixed to observed states. The sum runs over the others.",
    "exact value": "ln Z itself, or another task's value, by bucket elimination with no split. It "
    "is shown when it fits in memory.",
    "factor": "A table of non-negative numbers over a few variables. The model is the product of "
    "its factors.",
    "field": "A factor on one variable, which favours some of its states.",
    "final gap": "The gap at which the run would end if it made a candidate's move, and the "
    "strategy carried on from there. It is measured by making that run.",
    "gain": "How much one move tightens a bound. The bound is settled by many rounds before the "
    "move and again after it. Later moves do not count.",
    "gap": "The upper bound minus the lower bound, in nats. At zero, the value is known.",
    "heuristic": "A rating of a partial assignment. The upper bound's messages give one that is "
    "never below the mass of all its completions.",
    "i-bound": "The limit on a region's size: at most i-bound + 1 variables. Each step up "
    "multiplies the largest table by a variable's number of states.",
    "join graph": "The regions, with an arrow from each to the region that receives its message.",
    "junction tree": "A join graph with one region in every bucket. Nothing is split, so both "
    "bounds equal ln Z.",
    "ln Z": "The natural log of the partition function Z: the sum, over all assignments, of the "
    "product of the factors.",
    "lower bound": "A number that the exact value cannot be below. For a sum, one weight in each "
    "bucket is positive and the rest are negative (the reverse Hölder inequality). For a max, it "
    "is the value of an assignment. Blue, and marked ▲.",
    "memory": "An estimate of the bytes in the run's arrays. It grows with the regions' tables.",
    "message": "What is left of a region once its bucket's variable is summed out. It goes to a "
    "region of a later bucket.",
    "mini-bucket": "A part of a split bucket, eliminated apart from the others with its own copy "
    "of the bucket's variable. Each is a region.",
    "move": "A change that makes regions larger: it adds a variable to a bucket's mini-buckets, or "
    "merges some of them.",
    "mutual information": "MI: how much one variable tells about another, in nats. It is 0 for "
    "independent variables, and at most ln 2 ≈ 0.693 for binary ones.",
    "nat": "The unit of natural logs. A gap of 1 nat leaves Z uncertain by a factor of e ≈ 2.72.",
    "probable bounds": "Bounds from sampling, which hold together with a stated probability, the "
    "confidence. Unlike the lower and upper bound, they can be wrong.",
    "region": "A node of the join graph: a scope, a table over it, and a weight in each bound.",
    "regret": "By how many nats the best candidate beats the chosen one: in final gap where that "
    "has been measured, and otherwise in gain.",
    "restart": "After the last move, the lower bound is tried from two new starts that the upper "
    "bound suggests. The tightest of the three goes on. It is a way out of a poor optimum.",
    "round": "One pass of messages forward and back, and one update of shifts and weights. It "
    "leaves the regions as they are.",
    "schedule": "The order in which buckets get their moves: one bucket after another, best move "
    "first, or in batches.",
    "scope": "The variables of a factor, a region or a message.",
    "shift": "A log table that is added to one mini-bucket and taken from another. The model stays "
    "the same, but the bound changes.",
    "simplifying": "Removing, before a run, the variables that cost nothing to sum out or that "
    "zeros leave one state. The bounds are still those of the whole model.",
    "split": "A bucket is split while it has several mini-buckets. Splits are the only cause of "
    "the gap.",
    "strategy": "The rule that scores the candidate moves.",
    "T, U, V": "The numbers of rounds before the first move, after each move, and at the end.",
    "tie": "Scores that are equal within rounding. A fixed rule then chooses: under MI, the "
    "variable that is eliminated first.",
    "tightener": "The method by which a round updates shifts and weights.",
    "true MI": "The mutual information in the model itself, by exact elimination. A score only "
    "estimates it.",
    "upper bound": "A number that the exact value cannot be above. All weights are positive "
    "(Hölder's inequality), or 0 for a max. Orange, and marked ▼.",
    "weight": "The w of a mini-bucket's power sum (Σ f^(1/w))^w. At 1 that is a plain sum, near 0 "
    "a maximum, and just below 0 a minimum. A bucket's weights add up to 1.",
    "width": "The most variables that a message has under exact elimination in a given order. An "
    "i-bound of that size is enough for the exact value.",
}
_SEARCH = Html('<input type="text" aria-label="Find a term" placeholder="Find a term">')


class Glossary(JSComponent):
    """It opens, filters and closes in the browser alone."""

    html = param.String()

    _esm = "glossary.js"
    _stylesheets = stylesheets("markup", "controls", "glossary")

    def __init__(self) -> None:
        super().__init__(html=glossary_html(), margin=(0, 4, 0, 0), align="center")


def term(text: str, name: str | None = None) -> Html:
    """`text` as a link to the glossary's entry for it, or for `name`, in any case or in plural."""
    wanted = " ".join((name or text).lower().split())
    for found, meaning in TERMS.items():
        if found.lower() in (wanted, wanted.removesuffix("s")):
            return tag("button", text, class_="term", data_term=found, title=meaning)
    close = get_close_matches(wanted, TERMS, 1, 0.75)
    advice = f"Did you mean {close[0]!r}?" if close else "Square brackets mark a term of Help."
    raise InputError(f"The glossary has no term {name or text!r}. {advice}")


def glossary_html() -> Html:
    entries = (
        tag("div", tag("dt", name), tag("dd", TERMS[name]), data_entry=name)
        for name in sorted(TERMS, key=str.lower)
    )
    top = tag("header", tag("h2", "Glossary"), _SEARCH, tag("button", "Close", class_="close"))
    body = tag(
        "div", tag("dl", *entries), tag("p", "No term matches.", class_="aside"), class_="body"
    )
    opener = tag("button", "Help", class_="open", title="What each term means")
    return join([tag("div", opener, class_="controls"), tag("dialog", top, body)])
