"""How many lessons get a right check with no model and no history.

python benchmarks/check_proposals.py [FILE] [--show]
"""

import argparse
import sys
from pathlib import Path

import yaml

from consolidate.checks.proposing.habits import Habits
from consolidate.checks.proposing.shapes import propose

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.checks import is_right


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", nargs="?", type=Path, default=Path(__file__).parent / "data" / "checks_held_out.yaml"
    )
    parser.add_argument("--show", action="store_true", help="print each lesson that went wrong")
    options = parser.parse_args()
    cases = yaml.safe_load(options.file.read_bytes())
    results = [(case, propose(case["lesson"], Habits())) for case in cases]
    for case, checks in results:
        if options.show and not is_right(checks, case):
            print(case["lesson"], checks, sep="\n    ")
    checkable = [(is_right(checks, case), bool(checks)) for case, checks in results if "breaks" in case]
    advice = [bool(checks) for case, checks in results if "breaks" not in case]
    print(
        f"Of {len(checkable)} checkable lessons, {checkable.count((True, True))} get a right check, "
        f"{checkable.count((False, True))} a wrong or partial one, and {checkable.count((False, False))} none."
    )
    print(f"Of {len(advice)} pieces of advice, {sum(advice)} get a blocking check.")


if __name__ == "__main__":
    main()
