"""The kernels that work on scopes, each against its definition in plain Python."""

import math
from collections import Counter, defaultdict
from itertools import chain, combinations

import numpy as np
import pytest

from engine import Settings
from engine.bounds.storage.index_maps import IndexMaps
from engine.clock import Clock
from engine.run.driver import Driver
from engine.run.selection import Selector, best_of
from engine.structure.flat_scopes import FlatScopes
from engine.structure.orders import exact_messages, make_order
from engine.structure.overlaps import CROWD, SHIFTS, find_overlaps
from tests.engine.oracle import random_model


def nearest(scopes, common):
    holding = defaultdict(list)
    for k, scope in enumerate(scopes):
        holders = [holding[v] for v in scope if v not in common]
        counts = Counter(chain.from_iterable(earlier[-CROWD:] for earlier in holders))
        yield from ((other, k) for other, _ in counts.most_common(2))
        for earlier in holders:
            earlier.append(k)


def overlaps_by_definition(scopes, on):
    everyone, crowded = range(len(scopes)), len(scopes) > CROWD
    common = tuple(v for v in scopes[0] if all(v in scope for scope in scopes))
    found = {scopes[0][:1] if on == "variable" else common: set(everyone)}
    pairs = nearest(scopes, common) if crowded else combinations(everyone, 2)
    for a, b in pairs if on == "pairs" else ():
        shared = tuple(v for v in scopes[a] if v in scopes[b])
        holders = {k for k in everyone if set(shared) <= set(scopes[k])}
        found.setdefault(shared, set()).update({a, b} if crowded else holders)
    ranked = sorted(found, key=lambda scope: (len(scope), scope)) if len(scopes) > 1 else ()
    return [(scope, k, k == min(found[scope])) for scope in ranked for k in sorted(found[scope])]


@pytest.mark.parametrize("on", SHIFTS)
def test_overlaps_come_in_the_order_that_run_files_rely_on(on):
    random, scopes, buckets = np.random.default_rng(0), [], []
    order, domains = random.permutation(14).tolist(), random.integers(2, 5, 14).tolist()
    for count in (1, 2, 3, 7, CROWD, CROWD + 1, 90):
        buckets.append(range(len(scopes), len(scopes) + count))
        scopes += [
            (
                order[0],
                *(v for k, v in enumerate(order[1:]) if k < count % 2 or random.random() < 0.3),
            )
            for _ in range(count)
        ]
    found = find_overlaps(FlatScopes.empty(domains).written(0, scopes), buckets, SHIFTS[on])
    for b, bucket in enumerate(buckets):
        held, rows = (
            [scopes[r] for r in bucket],
            found.shifts[found.ends[b, 1] : found.ends[b + 1, 1]],
        )
        expected = overlaps_by_definition(held, on)
        assert expected == [
            (tuple(v for axis, v in enumerate(held[k]) if axes >> axis & 1), k, leads)
            for k, axes, _, leads in rows.tolist()
        ]
        entries = [math.prod(domains[v] for v in scope) for scope, _, _ in expected]
        assert (rows[:, 2].tolist(), found.parameters[b]) == (entries, len(held) + sum(entries))


def test_index_maps_hold_while_their_store_grows():
    random = np.random.default_rng(1)
    domains = random.integers(2, 5, 12).tolist()
    maps, links = IndexMaps(domains), []
    for _ in range(300):
        scope = tuple(random.permutation(12)[: random.integers(1, 9)].tolist())
        part = tuple(v for v in scope if random.random() < 0.5)
        links.append((scope, part, maps.link(scope, part)))
    for scope, part, (count, outer, outers, inner, inners, run, stride) in links:
        smaller = np.arange(count).reshape([domains[v] if v in part else 1 for v in scope])
        starts = np.add.outer(maps.array[outer:][:outers], maps.array[inner:][:inners])
        found = np.add.outer(starts, stride * np.arange(run))
        assert (
            found.ravel() == np.broadcast_to(smaller, [domains[v] for v in scope]).ravel()
        ).all()


@pytest.mark.parametrize("strategy", ["merge-score", "merge-score-lower", "recombine"])
def test_a_shortlist_has_the_best_of_all_candidates(strategy):
    compared = 0
    for seed in range(6):
        model = random_model(seed, variables=10)
        few = {"initial_rounds": 2, "move_rounds": 1, "final_rounds": 0, "start": "cold"}
        settings = Settings(2 + seed % 2, strategy, order="centre-first", **few)
        driver = Driver(model, settings, Clock())
        selector, order = Selector(model, settings, driver.state), driver.state.graph.order
        if seed % 2:
            selector.go_on()
        for _ in driver.steps():
            best = list(map(best_of, selector.rank(order).values()))
            assert list(map(best_of, selector.leaders(order).values())) == best
            compared += sum(candidate is not None for candidate in best)
    assert compared > 50


def test_an_order_is_measured_as_its_messages_are():
    for seed in range(40):
        model = random_model(seed, variables=3 + seed % 12)
        order = make_order(model, np.random.default_rng(seed).permutation(model.free).tolist())
        sent = [(len(scope), size) for scope, size in exact_messages(model, order.variables)]
        tables = [
            model.domains[v] * size for v, (_, size) in zip(order.variables, sent, strict=True)
        ]
        assert order.widths == tuple(width for width, _ in sent)
        assert (order.largest, order.entries) == (max(tables, default=0), sum(tables))
