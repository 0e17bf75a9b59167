"""How many opposite rules the polarity check catches, and how many compatible ones it takes for opposites."""

from pathlib import Path

from consolidate.text.polarity import opposed


def main() -> None:
    lines = Path(__file__).with_name("data").joinpath("opposite-rules.txt").read_text("utf-8").splitlines()
    for mark, name in (("x", "opposites"), ("=", "compatible pairs")):
        pairs = [line[2:].split(" | ") for line in lines if line.startswith(mark)]
        flagged = [pair for pair in pairs if opposed(*pair)]
        print(f"Flagged {len(flagged)} of {len(pairs)} {name}.")
        for pair in pairs:
            if (pair in flagged) != (mark == "x"):
                print("  wrong:", " | ".join(pair))


if __name__ == "__main__":
    main()
