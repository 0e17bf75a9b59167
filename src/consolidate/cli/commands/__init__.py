"""One module per topic. Each has a `commands` object, and is listed in `cli.app.MODULES`."""
