import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.extract.models.features import Groups

small = st.integers(0, 3)
rows = st.lists(st.tuples(small, small, small, st.integers(0, 5)), min_size=1, max_size=25)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(rows)
def test_group_statistics_agree_with_plain_loops(rows):
    first, second, key, value = map(np.array, zip(*rows, strict=True))
    groups = Groups(first, second)
    for at, row in enumerate(rows):
        peers = [other for other in rows if other[:2] == row[:2]]
        assert groups.size()[at] == len(peers)
        assert groups.sum(value)[at] == sum(other[3] for other in peers)
        assert groups.max(value)[at] == max(other[3] for other in peers)
        assert groups.rank(value)[at] == sum(other[3] > row[3] for other in peers)
        assert groups.distinct(key)[at] == len({other[2] for other in peers})
        others = [other[3] for other in peers if other[2] != row[2]]
        assert groups.max_of_others(value, key)[at] == max(others, default=0)
