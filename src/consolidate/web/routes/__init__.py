"""The routes of the HTTP API. Each parses, calls what the command calls, and replies."""

from consolidate.web.routes import audit, candidates, checks, lessons, memory, questions, rewriting, work

ROUTERS = tuple(
    each.router for each in (questions, candidates, lessons, checks, audit, work, memory, rewriting)
)
