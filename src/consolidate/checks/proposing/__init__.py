"""From a lesson's words to a check: `mentions` finds what it names, and `shapes` what it says of those."""
