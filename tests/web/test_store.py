"""Results are held only on request, within bounds, and for no longer than they are used."""

import re
import threading
import weakref

import pytest

from qbiokernel.errors import LimitError
from qbiokernel.web.store import GoneError, Store


def held(store, tokens):
    def has(token):
        try:
            return bool(store.get(token, str))
        except GoneError:
            return False

    return [has(token) for token in tokens]


@pytest.mark.parametrize(("max_count", "max_bytes"), [(2, 1000), (1000, 25)])
def test_the_idlest_value_makes_room(max_count, max_bytes):
    store = Store(max_count, max_bytes, idle_s=3600)
    first, second = store.put("a", 10), store.put("b", 10)
    store.get(first, str)
    assert held(store, [first, second, store.put("c", 10)]) == [True, False, True]


def test_a_value_that_cannot_fit_costs_the_others_nothing():
    store = Store(5, 100, idle_s=3600)
    token = store.put("a", 10)
    with pytest.raises(LimitError):
        store.put("b", 101)
    assert held(store, [token]) == [True]


def test_an_idle_value_is_freed_though_no_request_comes():
    store = Store(5, 100, idle_s=0.01)
    for _ in range(2):  # the sweeper ends with the last value, and must start again
        value, freed = {"a set can be watched"}, threading.Event()
        weakref.finalize(value, freed.set)
        store.put(value, 1)
        del value
        assert freed.wait(60)


@pytest.mark.parametrize(("path", "other"), [("torsion", "ecg"), ("ecg", "torsion")])
def test_a_result_is_held_on_request_until_it_is_deleted_or_crowded_out(start, path, other):
    api = start(kept_results=2)

    def keep():
        return api.site + api.post(path, data={"id": "example", "keep": "true"}).headers["Location"]

    assert "Location" not in api.post(path, data={"id": "example"}).headers
    crowded_out, deleted, kept = keep(), keep(), keep()
    assert re.fullmatch(rf".*/{path}/results/[0-9a-f]{{32}}", kept)
    assert api.delete(deleted).status_code == 204
    assert api.get(kept).status_code == 200
    for address in (crowded_out, deleted, kept.replace(path, other)):
        response = api.get(address)
        assert (response.status_code, response.json()["error"]) == (404, "result_gone")


@pytest.mark.parametrize("path", ["torsion", "ecg"])
def test_a_result_counts_by_its_size(start, path):
    response = start(kept_bytes=400_000).post(path, data={"id": "example", "keep": "true"})
    assert response.status_code == 413
