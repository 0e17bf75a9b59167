"""Finding the clusters that restate a new lesson, without clustering again."""

from collections.abc import Mapping, Sequence

import numpy as np

from consolidate.mining.linkage import RESTATES
from consolidate.mining.miner import Miner
from consolidate.mining.similarity import Embed, centre_of, similarities, unit_rows
from consolidate.text.polarity import opposed


def restating(clusters: Mapping[int, Sequence[str]], lessons: Sequence[str], embed: Embed) -> list[list[int]]:
    """Return the numbers of the clusters that restate each lesson. A cluster is given by its headlines.

    The measure is that of a whole pass: all the project's wordings set the centre and the rarity of spellings.
    """
    headlines = {text.lower(): text for texts in (*clusters.values(), lessons) for text in texts}
    rows = {text: row for row, text in enumerate(headlines)}
    unit = unit_rows(embed(list(headlines.values())).copy())
    unit = unit_rows(unit - centre_of(unit))
    own = [text.lower() for text in lessons]
    pairs = similarities(list(headlines), unit, Miner())[[rows[text] for text in own]]
    near = {text for text, close in zip(headlines, pairs.max(axis=0) >= RESTATES, strict=True) if close}
    found: list[list[int]] = [[] for _ in lessons]
    for number, texts in clusters.items():
        if near.isdisjoint(wordings := set(map(str.lower, texts))):
            continue
        nearness = pairs[:, [rows[text] for text in wordings]].mean(axis=1)
        # Where the lesson's own words were typed, their whole cluster is evidence of it.
        nearness += [text in wordings for text in own]
        nearness[[any(opposed(text, other) for other in wordings) for text in own]] = -1
        if nearness.max() >= RESTATES:
            found[int(np.argmax(nearness))].append(number)
    return found
