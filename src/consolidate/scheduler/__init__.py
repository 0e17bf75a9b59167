"""Running agents on a timer and on events."""
