"""The table behind a candidate's score."""

from dataclasses import dataclass

import numpy as np

from engine.bounds.bound import Bound
from engine.insight.regions import MOST_COLUMNS
from engine.model.model import Floats, Scope
from engine.strategies.messages import bound_apart_and_joint
from engine.strategies.mi import PairBeliefs, mutual_information
from engine.structure.joingraph import Region
from engine.structure.moves import Move

_MOST_ENTRIES = 2**20


@dataclass(frozen=True)
class Joint:
    """The belief over a bucket's variable and another, from `region`."""

    scope: Scope
    region: Region
    belief: Floats
    information: float


@dataclass(frozen=True)
class Merger:
    """The first entries of two regions' messages over `scope`: m_a + m_b, and m_ab."""

    scope: Scope
    apart: Floats
    joint: Floats


def score_tables(bound: Bound, move: Move, at_weight_one: bool) -> Merger | tuple[Joint, ...]:
    """A merge's messages. For any other move, a joint for each variable that it ties in."""
    graph = bound.layout.graph
    regions = [graph.regions[r] for r in move.regions]
    union = graph.sort({v for region in regions for v in region.scope})
    pair = [region.bucket for region in regions] == [move.bucket] * 2
    if pair and move.scopes == (union,) and graph.size(union) <= _MOST_ENTRIES:
        messages = bound_apart_and_joint(bound, regions, union, weighted=True)
        return Merger(union[1:], *(np.ravel(m)[:MOST_COLUMNS] for m in messages))
    held = {v for region in graph.bucket(move.bucket) for v in region.scope[1:]}
    tied = {move.variable} if move.variable is not None else set().union(*move.scopes)
    beliefs = PairBeliefs(bound, move.bucket, at_weight_one)
    joints = {v: beliefs.joint(v) for v in graph.sort(held & tied)}
    return tuple(
        Joint((move.bucket, v), beliefs.regions[v], joint, mutual_information(joint))
        for v, joint in joints.items()
    )
