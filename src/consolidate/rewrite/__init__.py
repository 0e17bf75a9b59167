"""Brings the rules and facts that a prompt concerns to that prompt, and shows the reasons."""
