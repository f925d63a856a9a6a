"""Solve seeded problems with known answers from 1e-12 to 1e15, and count those solved, undecided and wrong."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

from scaled_problems import cases, outcome  # noqa: E402

EXPONENTS = range(-12, 16)


def main() -> None:
    """The one argument is the number of seeds."""
    counts: Counter[str] = Counter()
    undecided = defaultdict(list)
    for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 4):
        for exponent in EXPONENTS:
            for name, case in cases(seed, exponent):
                found = outcome(case)
                counts[found.split()[0]] += 1
                if found == "undecided":
                    undecided[name].append(exponent)
                elif found != "solved":
                    print(f"{name}, seed {seed}, at 1e{exponent}: {found}")
    for name, exponents in undecided.items():
        print(f"{name} is undecided at the exponents {sorted(exponents)}")
    total = counts.total()
    share = counts["solved"] / total
    print(f"{total:,} problems: {share:.1%} solved, {counts['undecided']} undecided, {counts['wrong']} wrong")
    sys.exit(bool(counts["wrong"]))


if __name__ == "__main__":
    main()
