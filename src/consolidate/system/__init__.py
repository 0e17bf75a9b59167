"""The machine: its files, git, logs, and keeping secrets out of them."""
