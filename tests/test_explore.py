"""The explorer's verdicts and witnesses."""

import pytest

import kring
from kring import KTree, explore


@pytest.mark.parametrize("n, k", [(1, 1), (3, 1), (3, 2), (4, 2), (5, 2), (4, 3), (5, 3), (5, 4)])
def test_ktree_is_correct_and_within_2k_plus_3_on_small_systems(n, k):
    verdict = explore(KTree(n, k), budget=2 * k + 3)
    assert verdict.safe and verdict.starvation_free and verdict.uses_all_tokens
    assert verdict.within_budget and verdict.witness is None


def test_the_true_bound_is_3k_plus_1():
    assert explore(KTree(6, 3), budget=10).within_budget
    run = explore(KTree(6, 3), budget=9).witness
    assert len(run.messages) > 9 * (len(run.entries) + len(run.waiting))


def test_state_count_by_hand():
    # Two roots with a token each never talk: each is resting or inside.
    assert explore(KTree(2, 2)).states == 4


def test_local_first_starves_tree_2():
    assert explore(KTree(4, 2), "local_first").starvation_free
    verdict = explore(KTree(5, 2), "local_first")
    assert verdict.safe and verdict.starving == (2, 4)
    asked = verdict.witness.waiting[2]
    assert sum(entry.entered > asked for entry in verdict.witness.entries) >= 3


@pytest.mark.parametrize("protocol", ["coordinator", "raymond"])
@pytest.mark.parametrize("n, k", [(2, 1), (3, 1), (3, 2), (2, 2)])
def test_baselines(protocol, n, k):
    verdict = explore(KTree(n, k), protocol, requests=2 if n == 2 else None)
    assert verdict.safe and verdict.starvation_free and verdict.uses_all_tokens


def test_an_unsafe_protocol_gets_a_witness():
    class Generous(kring.KTreeProtocol):
        def start(self, me):
            return kring.Root(free=2) if me <= self.k else None

    verdict = explore(KTree(3, 1), Generous)
    assert not verdict.safe and verdict.witness.occupants[-1][1] == 2


def test_trees_without_their_ring_leave_tokens_idle():
    class Isolated(kring.KTreeProtocol):
        def serve(self, me, free, queue, asked):
            return super().serve(me, free, queue, asked=True)

    verdict = explore(KTree(3, 2), Isolated)
    assert verdict.safe and verdict.starvation_free and not verdict.uses_all_tokens
    assert verdict.witness.waiting


def test_a_deadlock_is_starvation():
    class Deaf(kring.KTreeProtocol):
        def on_release(self, me, root, sender):
            return root, []

    verdict = explore(KTree(2, 1), Deaf)
    assert verdict.starving == (1, 2) and verdict.witness.waiting
