"""Which model turns text into vectors."""

from pydantic import Field

from consolidate.settings.table import Table


class EmbedderSettings(Table):
    model: str = "static"
    """`static`, which ships with the package, `ollama:MODEL` or `openai:MODEL`."""
    base_url: str = ""
    """The server behind `openai:MODEL`. Without it, OPENAI_BASE_URL, and then OpenAI's own."""
    prefix: str = ""
    """Put before every text sent to a server. nomic-embed-text wants `clustering: `."""
    timeout: float = Field(default=120, gt=0)
    """Seconds to wait for each request."""
