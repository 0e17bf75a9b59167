"""From turns to ranked clusters, as plain functions over plain data."""
