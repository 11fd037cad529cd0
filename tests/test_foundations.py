import multiprocessing
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betaln, gammaln

from evocast.clones.likelihood import likelihood, log_rising
from evocast.columns import factorized, map_distinct, row_numbers
from evocast.errors import InputError
from evocast.parallel import early_workers, forked_map, gathered_map
from evocast.vector_math import exp, log


def test_exp_and_log_are_numpys():
    values = np.geomspace(1e-12, 700, 2000)
    for each in (values, -values):
        np.testing.assert_allclose(list(map(exp, each)), np.exp(each), rtol=5e-16)
    values = np.concatenate([np.geomspace(1e-300, 1e300, 2000), np.linspace(0.5, 2, 2000)])
    np.testing.assert_allclose(list(map(log, values)), np.log(values), rtol=1e-15)


@given(st.integers(1, 20_000), st.floats(0.001, 0.99), st.floats(0.8, 1.2), st.sampled_from([10.0, 400.0, 1e5]))
def test_the_likelihood_of_reads_is_scipys(depth, vaf, luck, precision):
    alt, a, b = float(min(round(depth * vaf * luck), depth)), precision * vaf, precision * (1 - vaf)
    expected = betaln(a + alt, b + depth - alt) - betaln(a, b)
    unit = log_rising(precision, float(depth))
    np.testing.assert_allclose(unit, gammaln(precision + depth) - gammaln(precision), atol=1e-8)
    np.testing.assert_allclose(likelihood(alt, float(depth), vaf, precision, unit + expected), 1, rtol=1e-8)


@given(st.lists(st.tuples(*[st.sampled_from(["a", "b", "ab", "", None])] * 2)))
def test_mapping_distinct_rows_is_mapping_every_row(rows):
    table = pd.DataFrame(rows, columns=["left", "right"], index=range(len(rows), 0, -1), dtype=object)
    found = map_distinct("{}|{}".format, table["left"], table["right"])
    assert found.tolist() == [None if None in row else "|".join(row) for row in rows]
    assert found.index.equals(table.index)


def test_forked_work_keeps_its_order_and_its_errors():
    def work(item):
        if item == 150:
            raise InputError("no such item")
        return item * factor, os.getpid()

    factor = 3
    values, processes = zip(*forked_map(work, range(100), 2, 0), strict=True)
    assert values == tuple(range(0, 300, 3)) and (len(set(processes)) > 1) == (sys.platform == "linux")
    assert {process for _, process in forked_map(work, range(100), 2, 10**9)} == {os.getpid()}
    with pytest.raises(InputError, match="no such item"):
        list(forked_map(work, range(200), 2, 0))
    assert not multiprocessing.active_children()


def with_process(value):
    return value, os.getpid()


def test_early_workers_are_sent_what_was_read_after_they_began():
    with early_workers(2):
        table = {item: item**2 for item in range(333)}
        values, processes = zip(*gathered_map(with_process, table.get, list(table), 2, 10**9), strict=True)
        assert not multiprocessing.active_children()
    assert values == tuple(table.values()) and (os.getpid() not in processes) == (sys.platform == "linux")
    with early_workers(2):
        pass  # a tool may stop before it has work for them
    assert not multiprocessing.active_children()


@given(st.lists(st.tuples(st.sampled_from(["ab", "cd", None]), *[st.sampled_from([0, 7, 2**31 - 1, 2**40])] * 3)))
def test_rows_are_numbered_by_their_values_and_not_by_their_objects(rows):
    table = pd.DataFrame(rows, columns=list("wxyz")).astype({"w": object} | dict.fromkeys("xyz", int))
    table["w"] = np.array([text and text[0] + text[1:] for text in table["w"]], object)  # equal, but not identical
    assert factorized(table["w"])[0].tolist() == pd.factorize(table["w"])[0].tolist()
    distinct = list(dict.fromkeys(rows))
    assert row_numbers(table[name] for name in table).tolist() == [distinct.index(row) for row in rows]


def test_a_killed_worker_is_an_error():
    parent = os.getpid()
    with pytest.raises(OSError, match="worker was killed"):
        list(forked_map(lambda _: os.getpid() == parent or os.kill(os.getpid(), 9), range(5), 2, 0))


def test_workers_end_with_their_parent():
    program = """import os, time
from evocast.parallel import forked_map
list(forked_map(lambda _: (print("begun", flush=True), time.sleep(600)), range(4), 2, 0))"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.kill()
        process.communicate(timeout=60)  # the pipe closes only when no worker holds it
