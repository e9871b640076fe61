from kairo.kernel.rollout import in_rollout

UNITS = [f"user-{number}" for number in range(5000)]


def among(name, percent):
    return {unit for unit in UNITS if in_rollout(name, percent, unit)}


def test_raising_the_percentage_moves_nobody_out():
    before = set()
    for percent in (0, 0.5, 10, 50, 99, 100):
        now = among("reply", percent)
        assert before <= now and abs(len(now) / 50 - percent) < 2
        before = now
    assert (among("reply", 0), before) == (set(), set(UNITS))


def test_each_name_picks_its_own_units():
    assert len(among("reply", 10) & among("triage", 10)) < 100


def test_a_call_without_a_unit_is_included_only_at_100():
    assert [in_rollout("reply", percent, None) for percent in (0, 99.9, 100)] == [False, False, True]
