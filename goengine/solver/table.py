"""The transposition table of the proof search, which threads share without locks.

An entry is checked against its key and its own contents, so one that two threads wrote at once reads as absent.

A win of the holder's that rests on repeating an earlier position of the line is true only on that line. It is stored
with the line's signature in place of its zone, and is absent to any other line.

A result that rests on no ko is *general*: it holds whatever ko threats the sides have, and has a key without them.
"""

import numpy as np

from goengine.jit.atomics import acquire, release
from goengine.jit.kernel import Array, Record, inline
from goengine.jit.memory import CACHE_LINE

INFINITE = (1 << 26) - 1
NO_REPETITION = 255

# What is known of a state, from the mover's view.
NUMBERS = np.dtype(
    [
        ("key", np.int64),
        ("general_key", np.int64),
        ("is_general", np.int64),
        ("proof", np.int64),  # about how much is left to show that the mover wins; 0 once that is shown
        ("disproof", np.int64),  # the same for a loss
        ("zone", np.int64),  # once it is solved
        ("repeats", np.int64),  # the depth of the earliest position whose repetition the result rests on
        ("work", np.int64),  # the nodes that have been searched for it
    ],
    align=True,
)
_ENTRY = np.dtype([("check", np.int64), ("packed", np.int64), ("zone", np.int64), ("work", np.int64)], align=True)


def new_table(size: int) -> Array:
    """Return a table of at most `size` bytes, in pairs of entries that share a cache line."""
    size = 1 << max(size, CACHE_LINE).bit_length() - 1
    raw = np.zeros(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(_ENTRY)


@inline
def is_solved(numbers: Record) -> bool:
    return numbers.proof == 0 or numbers.disproof == 0


@inline
def slot_of(table: Array, key: int) -> int:
    return key & len(table) - 2


@inline
def _read(table: Array, key: int, numbers: Record, line: int) -> bool:
    slot = slot_of(table, key)
    for index in range(slot, slot + 2):
        entry = table[index]
        packed = acquire(entry, "packed")
        zone = acquire(entry, "zone")
        repeats = packed >> 52
        if acquire(entry, "check") ^ packed ^ zone == key and (repeats == NO_REPETITION or zone == line):
            numbers.proof = packed & INFINITE
            numbers.disproof = packed >> 26 & INFINITE
            numbers.zone = zone if repeats == NO_REPETITION else -1
            numbers.repeats = repeats
            numbers.work = entry.work
            return True
    return False


@inline
def look_up(table: Array, numbers: Record, line: int) -> None:
    """Update `numbers` from the table, if it has them. `line` is the signature of the moves that led there."""
    numbers.is_general = _read(table, numbers.general_key, numbers, line)
    if not numbers.is_general:
        _read(table, numbers.key, numbers, line)


@inline
def store(table: Array, numbers: Record, line: int) -> None:
    """Keep `numbers` in place of their older selves, or else of the entry that took less work."""
    key = numbers.general_key if numbers.is_general else numbers.key
    slot = slot_of(table, key)
    chosen = slot + (table[slot + 1].work < table[slot].work)
    for index in range(slot, slot + 2):
        old = table[index]
        if old.check ^ old.packed ^ old.zone == key:
            if old.packed >> 52 == NO_REPETITION and min(old.packed & INFINITE, old.packed >> 26 & INFINITE) == 0:
                return  # Another thread has solved it.
            chosen = index
    entry = table[chosen]
    packed = numbers.proof | numbers.disproof << 26 | numbers.repeats << 52
    zone = numbers.zone if numbers.repeats == NO_REPETITION else line
    entry.work = numbers.work
    release(entry, "packed", packed)
    release(entry, "zone", zone)
    release(entry, "check", key ^ packed ^ zone)
