"""From a lesson's words to a check: `mentions` finds what it names, and `bans` and `duties` what it says of those."""
