"""Taking invented turns through the miner, with no store."""

from consolidate.inference.static import StaticEmbedder
from consolidate.mining.evaluation.scoring import LabelledProject
from consolidate.mining.evaluation.trial import run_trial
from consolidate.mining.miner import Miner
from consolidate.records.turns import Turn
from consolidate.settings import ClusteringSettings, GateSettings

REDIRECTS = """
no, the invoice total belongs in the top corner
not that endpoint, I meant the one for refunds
actually let's call the tab Activity
no, sort the comments newest first
use the wide logo on the sign-in screen
wrong table, look at shipments
make the spinner grey instead
no, the cron job is the nightly one
put the warning under the password field
skip the avatar upload for now
no, five rows per page
the tooltip should mention the shortcut
try the other regex
no, that belongs to the billing ticket
leave the footer links where they were
go with the stacked bar chart
no, I meant the Android build
rename the flag to --quiet
show the discount as a percentage
no, start from the second worksheet
the toast can disappear after three seconds
no, Berlin is the default city
open the map zoomed out
drop the middle name column
no, the webhook comes from the shipping provider
use yesterday's export for this chart
make the cancel link less prominent
no, that crash is in the parser
the banner text should be Summer Sale
hide archived boards in the picker
no, compare against last quarter
let the video autoplay on this page
group the receipts by month
no, the queue is called emails
move the help icon into the toolbar
the badge needs a thinner outline
no, check the Safari screenshot
round the distance to one decimal
use a stepper for quantity
no, the admin sees both menus
""".strip().splitlines()


def turn(text, session="s", place=1, **fields):
    return Turn(key=f"{session}-{place}", project="p", session=session, turn=place, text=text, **fields)


def mine(texts, *, sessions=None, off=(), rules=()):
    """Mine the texts, each typed in a session of its own unless they are dealt out among `sessions`."""
    turns = [turn(text, f"s{n % sessions if sessions else n:03}", n) for n, text in enumerate(texts)]
    project = LabelledProject("p", turns, rules)
    miner = Miner(off=frozenset(off))
    return run_trial(project, StaticEmbedder().embed, miner, ClusteringSettings(), GateSettings())


def asked(texts, **options):
    return [cluster.headline for cluster in mine(texts, **options).asked]
