"""The words that mining, rewriting and memory share: those that say nothing, and those that exclude each other."""

from collections.abc import Callable, Iterable


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = word_set(
    """a about all also am an and any are as at be because been being but by can could did do does doing each
    for from get had has have how i if in into is it its just me must my of on or our over please shall should
    so some than that the their them then there these they this those to us was we were what when where which
    while who why will with would you your"""
)
STOP_WORDS = FUNCTION_WORDS | word_set(
    """after again always anything before both cannot cant didnt doesnt dont else even every few got here id ill im
    instead isnt ive let lets like make many may maybe might more most much need needs never no nor not now off once
    one only other out own rather really same see something still such sure thats thing things think too until up use
    used uses using very want way weve whats whether without wont youre"""
)
"""What says nothing of an instruction's subject. Search drops less, since any word may be what is looked for."""

RIVALS = """npm pnpm yarn bun, pip uv poetry conda pipenv, pytest unittest, jest vitest mocha, docker podman,
    postgres/postgresql mysql sqlite, tabs spaces, rebase squash,
    snake/snakecase camel/camelcase kebab pascal/pascalcase,
    english russian chinese japanese korean spanish portuguese german french"""
"""Tools and conventions of which a person picks one. Naming another is enough to disagree."""
OPPOSITES = """single double, before/first after/last/afterwards, short/brief/concise/terse long/detailed/verbose,
    small/atomic large/big, british/uk american, absolute relative, sync/synchronous async/asynchronous,
    lowercase uppercase, light dark, public private, allow/enable/accept forbid/block/deny/reject/disable,
    parallel sequential/serially, manually/manual automatically/automatic, include exclude"""
"""Everyday words, which disagree only in sentences that are otherwise alike."""
ALTERNATIVES = """true false, optional required/mandatory, single/one multiple/several/many, first last,
    minimum maximum,
    same/fixed/identical/shared/together unique/random/separate/own/different, now/immediately later/afterwards,
    manually/hand automatically/generated, client/browser server, local/locally cloud/remote, parallel serial,
    mock/stub/fake real/live, stdout stderr, memory disk, utc local, named default, json xml yaml toml,
    postgres/postgresql mysql sqlite mongodb, react vue svelte angular, webpack vite rollup esbuild,
    express fastify hono nestjs fastapi django flask, eslint biome, black ruff,
    past present, active passive, always/every/all only, once/single twice/each/every, top/start bottom/end,
    eager/immediately lazy/background, inline/directly separate/through, strict/exact loose, soft hard,
    keep/leave delete/remove/drop/strip, open close, oldest/earlier newest/latest/recent, static dynamic,
    string integer/int float enum boolean, poll push/websocket, offline online, mutable immutable,
    singular plural, hyphen underscore, inheritance composition, class function, left right, min max,
    second minute hour day/daily week/weekly month/monthly, rest graphql grpc, maven gradle, esm commonjs,
    python go rust java kotlin typescript ruby php, windows macos linux, aws azure gcp"""
"""Looser than either: only one sign among many that two written lines conflict."""


class Choices:
    """Groups of words that exclude each other. A comma ends a group, and a slash joins words for one option."""

    def __init__(self, stem: Callable[[str], str], *tables: str) -> None:
        self.places: dict[str, set[tuple[int, int]]] = {}
        for group, options in enumerate(",".join(tables).split(",")):
            for option, forms in enumerate(options.split()):
                for word in forms.split("/"):
                    self.places.setdefault(stem(word), set()).add((group, option))

    def clashing(self, ours: Iterable[str], theirs: Iterable[str]) -> set[str]:
        """Return the stems on either side that one on the other side excludes."""
        return {
            word
            for one in self.places.keys() & ours
            for other in self.places.keys() & theirs
            if any(a[0] == b[0] and a != b for a in self.places[one] for b in self.places[other])
            for word in (one, other)
        }
