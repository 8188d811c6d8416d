"""Which VEX statement is in force for one flaw of one row."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from orchestrator.diligence.summary.names import SubjectName, names_in, names_of_package
from orchestrator.diligence.summary.openvex import VexStatement, latest
from orchestrator.diligence.summary.projects import last_word, project_words
from schemas.diligence.counted_flaws import CountedFlaw
from schemas.diligence.rows import Row


class VexIndex:
    def __init__(self, statements: Iterable[VexStatement]) -> None:
        self.matched: set[int] = set()  # by `id`: those that spoke of a flaw, if only to be overruled
        self.of_other_products: set[int] = set()  # those that would have, had their product been the row's
        self._index: dict[tuple[str, SubjectName], list[tuple[int, VexStatement]]] = defaultdict(list)
        for position, statement in enumerate(statements):
            for alias in {statement.vulnerability, *statement.aliases}:
                for name in names_in(statement.subcomponent or statement.product):
                    self._index[alias.lower(), name].append((position, statement))

    def suppression(
        self, flaw: CountedFlaw, rows: Sequence[Row], names: set[SubjectName]
    ) -> VexStatement | None:
        """`rows` share the assessment, and `names` are theirs. The flaw must be excused for each of them."""
        holder = names_of_package(flaw.dependency) if flaw.dependency else names
        keys = ((alias, name) for alias in flaw.names for name in names | holder)
        found = dict(pair for key in keys for pair in self._index.get(key, ()))
        statements = [
            each
            for _, each in sorted(found.items())
            if not each.subcomponent or not holder.isdisjoint(names_in(each.subcomponent))
        ]
        if not statements:
            return None
        in_force = [self._in_force(statements, row, names) for row in rows]
        return in_force[0] if all(each and each.suppresses for each in in_force) else None

    def _in_force(
        self, statements: list[VexStatement], row: Row, names: set[SubjectName]
    ) -> VexStatement | None:
        """Where several products may be the row's project, each of them must be excused."""
        products: dict[int, str | None] = {}  # None for the row itself
        for each in statements:
            if not each.subcomponent or not names.isdisjoint(names_in(each.product)):
                products[id(each)] = None
            elif _is_project_of(row, product := names_in(each.product)[0]):
                products[id(each)] = product.key
            else:
                self.of_other_products.add(id(each))
        if not products:
            return None
        self.matched.update(products)
        last_words = [
            latest([each for each in statements if products.get(id(each), False) in (None, key)])
            for key in dict.fromkeys(filter(None, products.values())) or [None]
        ]
        return min(last_words, key=lambda each: each.suppresses)


def _is_project_of(row: Row, product: SubjectName) -> bool:
    """Whether the row's list is known to describe this product. A vendor's word holds only for its own."""
    return row.package is not None and bool(product.key) and last_word(product.key) in project_words(row)
