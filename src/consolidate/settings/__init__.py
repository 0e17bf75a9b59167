"""Settings, one module per table of config.toml. Nothing is ever read from inside a repository."""
