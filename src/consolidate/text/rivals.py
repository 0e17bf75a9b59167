"""Tools and conventions of which a person picks one."""

RIVALS = """
npm pnpm yarn bun
pip uv poetry conda pipenv
pytest unittest
jest vitest mocha
docker podman
postgres mysql sqlite
tabs spaces
english russian chinese japanese korean spanish portuguese german french
"""
"""The words of a line exclude each other."""
