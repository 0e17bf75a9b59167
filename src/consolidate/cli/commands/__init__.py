"""One module per topic. Each has a `commands` object, which the application finds by itself."""
