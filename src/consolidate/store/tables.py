"""The store's tables, found through the schema so that one added later is not overlooked."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from consolidate.store.database import Store


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    key: list[str]
    """The columns that tell a row from the project's others."""


def every(store: Store, *, without: Collection[str] = ()) -> list[Table]:
    names = store.column(
        """SELECT name FROM pragma_table_list
        WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name"""
    )
    return [describe(store, name) for name in names if name not in without]


def of_projects(store: Store) -> list[Table]:
    """Return the tables with a `project` column, apart from the queue's."""
    return [table for table in every(store, without=["issues"]) if "project" in table.columns]


def keyed_rows(store: Store, table: str) -> tuple[list[str], Iterator[dict[str, Any]]]:
    """Return the columns that identify a row, and all rows. Without a primary key, that is the rowid."""
    if key := store.column("SELECT name FROM pragma_table_info(?) WHERE pk", (table,)):
        return key, store.each(f'SELECT * FROM "{table}"')
    return ["rowid"], store.each(f'SELECT rowid AS rowid, * FROM "{table}"')


def describe(store: Store, name: str) -> Table:
    columns = store.column("SELECT name FROM pragma_table_info(?)", (name,))
    primary = store.column("SELECT name FROM pragma_table_info(?) WHERE pk", (name,))
    unique = store.column(
        """SELECT name FROM pragma_index_info((SELECT name FROM pragma_index_list(?) WHERE "unique"))
        WHERE name IS NOT NULL""",
        (name,),
    )
    return Table(name, columns, [column for column in primary or unique or columns if column != "project"])


def delete_orphans(store: Store, project: str) -> None:
    """Delete the rows whose parent has left the project, as a cascade would have if it had been deleted."""
    for table in of_projects(store):
        for parent, own, named in store.execute(
            """SELECT "table", group_concat("from" ORDER BY seq), group_concat("to" ORDER BY seq)
            FROM pragma_foreign_key_list(?) GROUP BY id""",
            (table.name,),
        ):
            theirs = named or store.value(
                "SELECT group_concat(name ORDER BY pk) FROM pragma_table_info(?) WHERE pk", (parent,)
            )
            complete = " AND ".join(f"{column} IS NOT NULL" for column in own.split(","))
            parents = ", ".join(f"parent.{column}" for column in theirs.split(","))
            children = ", ".join(f"child.{column}" for column in own.split(","))
            store.execute(
                f"""DELETE FROM "{table.name}" AS child WHERE project = ? AND {complete}
                AND NOT EXISTS (SELECT 1 FROM "{parent}" AS parent WHERE ({parents}) = ({children}))""",
                (project,),
            )
