import numpy as np
import pytest

from goengine.board.points import Colour
from goengine.errors import GoError
from goengine.features.profiles import PROFILE_INPUTS, parse_profile, profile_inputs


def inputs(name, colour=Colour.BLACK, area=361):
    return profile_inputs(parse_profile(name), colour, area)


def flags(row):
    """Return the inputs that are set, other than those for the clock's times, the area and the date."""
    return {index: value for index, value in enumerate(row) if value and not 82 <= index < 151}


def ones(*indices):
    return dict.fromkeys(indices, 1)


def test_an_amateur_plays_on_kgs_with_byo_yomi():
    row = inputs("rank_5k")

    assert (row.shape, row.dtype) == ((PROFILE_INPUTS,), np.float32)
    assert flags(row) == ones(0, 1, *range(6, 20), *range(40, 54), 79, 153) | {74: 0.5}
    assert row[82:87] == pytest.approx([0.255547, 0.130196, 0.222955, -0.201713, 0], abs=1e-6)


@pytest.mark.parametrize(("year", "source"), [(1800, 156), (2020, 156), (2021, 157), (2023, 157)])
def test_a_professional_is_9_dan_with_an_unknown_clock(year, source):
    row = inputs(f"proyear_{year}", area=81)

    assert flags(row) == ones(0, 1, 6, 40, 75, source)
    assert row[82:87] == pytest.approx([-0.962262, -0.9, -0.403426, -0.201713, -0.747214], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "colour", "own", "other"),
    [
        ("rank_5k_2d", Colour.BLACK, 14, 8),
        ("rank_5k_2d", Colour.WHITE, 8, 14),
        ("preaz_20k_9d", Colour.BLACK, 29, 1),
        (" Rank_1D_1K\r\n", Colour.BLACK, 9, 10),
    ],
)
def test_the_movers_rank_comes_first(name, colour, own, other):
    row = inputs(name, colour)

    assert (row[6:40].sum(), row[40:74].sum()) == (own, other)


@pytest.mark.parametrize(("name", "days"), [("rank_3d", 18322), ("preaz_3d", 17045), ("proyear_1950", -7154)])
def test_the_date_is_a_phase_in_32_periods_from_a_week_upwards(name, days):
    phases = [np.exp(2j * np.pi * days / (7 * 80000 ** (step / 31))) for step in range(32)]

    assert inputs(name)[87:151] == pytest.approx([part for z in phases for part in (z.real, z.imag)], abs=1e-6)


@pytest.mark.parametrize(
    "name", ["", "5k", "rank_", "rank_21k", "rank_10d", "rank_1p", "rank_1k_2k_3k", "proyear_1799", "proyear_2024"]
)
def test_anything_else_is_refused_with_the_valid_forms(name):
    with pytest.raises(GoError, match=r"rank_20k to rank_9d.*preaz_.*rank_5k_2d.*proyear_1800 to proyear_2023"):
        parse_profile(name)
