"""Group commit: what threads ask while a request is on its way goes out together in the next.

Nobody waits for company, so a lone thread loses no time, and groups grow with the load.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

MAX_GROUP = 64


class _Waiter(Generic[Item, Answer]):
    def __init__(self, item: Item) -> None:
        self.item = item
        self.answer: Answer | None = None
        self.leads = False
        self.turn = threading.Lock()  # released when it is answered, or is to lead
        self.turn.acquire()


class GroupCommit(Generic[Item, Answer]):
    """`together` answers items in their order, with None for each that its thread must hand to `alone`.

    If it raises, the thread that leads the group gets the error, and the others go alone.
    """

    def __init__(
        self, alone: Callable[[Item], Answer], together: Callable[[Sequence[Item]], Sequence[Answer | None]]
    ) -> None:
        self._alone = alone
        self._together = together
        self._waiting: list[_Waiter[Item, Answer]] = []  # the first one leads
        self._lock = threading.Lock()

    def __call__(self, item: Item) -> Answer:
        own: _Waiter[Item, Answer] = _Waiter(item)
        with self._lock:
            own.leads = not self._waiting
            self._waiting.append(own)
            must_wait = not own.leads
        if must_wait:
            own.turn.acquire()
        if own.leads:
            group = self._waiting[:MAX_GROUP]
            try:
                if len(group) == 1:
                    return self._alone(item)
                for waiter, answer in zip(group, self._together([one.item for one in group]), strict=True):
                    waiter.answer = answer
            finally:
                self._hand_over(group)
        return self._alone(item) if own.answer is None else own.answer

    def _hand_over(self, group: Sequence[_Waiter[Item, Answer]]) -> None:
        with self._lock:
            del self._waiting[: len(group)]
            following = self._waiting[:1]
        for waiter in following:
            waiter.leads = True
        for waiter in (*group[1:], *following):
            waiter.turn.release()
